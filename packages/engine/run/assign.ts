import type { ChangedFile } from "../change/change.ts";
import { readCommitHistory } from "../context/history/read.ts";
import { retrieveContext } from "../context/retrieve.ts";
import { searchByMeaning } from "../context/semantic/search.ts";
import type { Snippet } from "../context/snippet.ts";
import type { Candidate } from "../findings/candidate.ts";
import type { Carried } from "../findings/carry.ts";
import { locateDismissed } from "../findings/suppress.ts";
import { pathsOf, shownLines } from "../plan/listing.ts";
import type { KnownFinding } from "../reviewers/briefing.ts";
import type { Assignment } from "../reviewers/team.ts";
import type { Run } from "./run.ts";
import type { Work } from "./work.ts";

export interface Assigned extends Assignment {
  omitted: Snippet[];
  notes: string[];
}

/** A push to a part of the change gets that part of the context budget, but no less than this. */
const LEAST_SHARE = 0.1;

const changedLines = (files: readonly ChangedFile[]) =>
  files.reduce((sum, file) => sum + file.additions + file.deletions, 0);

async function retrieve(
  { request, ports, code, policy, redactor, gateway }: Run,
  { plan, pending, reviewable }: Work,
) {
  const listings = plan.chunks.flat();
  if (listings.length === 0 || request.withoutContext) return { snippets: [], omitted: [], notes: [] };
  const { repository, cache } = ports;
  const { snapshot } = code;
  const embedder = ports.models?.embedder;
  const files = [...new Set(listings.map(({ file }) => file))];
  const notes: string[] = [];
  const onSkipped = (reason: string) => notes.push(`The search by meaning was skipped: ${reason}`);
  const context = await retrieveContext({
    snapshot,
    files,
    shown: shownLines(listings),
    settings: policy.config.context,
    budgetShare: Math.max(LEAST_SHARE, changedLines(pending) / changedLines(reviewable)),
    mask: redactor.mask,
    history: await readCommitHistory({ repository, cache, commit: code.change.base }),
    semantic:
      gateway &&
      embedder &&
      ((queries, limit) =>
        searchByMeaning({ snapshot, cache, gateway, embedderId: embedder.id, onSkipped }, queries, limit)),
  });
  return { ...context, notes };
}

/** What the model is shown so that it can say "same as". */
function knownFindings(
  { code, suppressions }: Run,
  { plan }: Work,
  carried: readonly Carried[],
  checked: readonly Candidate[],
): KnownFinding[] {
  const earlier = carried.map(({ earlier, place, intact }) => ({
    ...earlier,
    place,
    reported: earlier.standing === "settled" || (earlier.standing === "open" && intact),
  }));
  const fingerprints = new Set(earlier.map(({ fingerprint }) => fingerprint));
  const dismissed = pathsOf(plan.chunks.flat())
    .flatMap((path) => locateDismissed(suppressions, code, path))
    .filter(({ fingerprint }) => !fingerprints.has(fingerprint))
    .map((finding) => ({ ...finding, reported: false }));
  const byChecks = checked.map((finding) => ({
    ...finding,
    place: finding,
    fingerprint: finding.sameAs ?? "",
    reported: true,
  }));
  return [
    ...earlier.filter(({ source }) => !checked.some((finding) => finding.source === source)),
    ...byChecks,
    ...dismissed,
  ];
}

/** Gathers what the reviewers read besides the change itself. */
export async function assign(
  run: Run,
  work: Work,
  carried: readonly Carried[],
  checked: readonly Candidate[],
): Promise<Assigned> {
  return {
    ...(await retrieve(run, work)),
    plan: work.plan,
    briefing: work.briefing,
    known: knownFindings(run, work, carried, checked),
    policy: run.policy,
    code: run.code,
    mask: run.redactor.mask,
    offerLookUps: !run.request.withoutContext && run.code.snapshot.paths.length > 0,
  };
}
