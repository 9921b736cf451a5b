import type { Artifact } from "@riffle/engine/artifact/artifact";
import { LEFT_THE_CHANGE } from "@riffle/engine/artifact/finding";
import { hasGateWarning, summaryBody, threadBody } from "@riffle/engine/lifecycle/bodies";
import { type Conclusion, concludeReview } from "@riffle/engine/lifecycle/conclusion";
import { ownThread, readHistory } from "@riffle/engine/lifecycle/history";
import type { Applied } from "@riffle/engine/lifecycle/ledger";
import type { SummaryMarker, ThreadMarker } from "@riffle/engine/lifecycle/marker";
import { type Reconciliation, reconcile } from "@riffle/engine/lifecycle/reconcile";
import { type ForgeSyntax, renderThread } from "@riffle/engine/render/finding";
import { FORGES } from "@riffle/platforms/descriptors";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import { linesUrl } from "@riffle/platforms/urls";
import { setCheck, warnOfGate, whyUnenforced } from "./check.ts";
import { converge } from "./converge.ts";
import { overrideFor, type Target } from "./target.ts";
import type { Writer } from "./writer.ts";

export interface Publication {
  /** Only `published` wrote comments. `stale`: the head has moved. `superseded`: a later review is shown. */
  outcome: "published" | "stale" | "superseded" | "closed";
  /** It leaves out the findings that members have settled since the review. */
  conclusion: Conclusion;
  missedThreads: Reconciliation["missedThreads"];
}

/**
 * Brings a change's threads, summary and check into line with an artifact. Safe to repeat, or to cut short. Of a
 * review that `isReplaced` by a later run, only its own commit's check is set.
 */
export function publishReview(
  target: Target,
  artifact: Artifact,
  { isReplaced = false } = {},
): Promise<Publication> {
  const { forge, number, record } = target;
  const { head } = artifact.change;
  return converge(target, async (discussion, writer) => {
    const change = await forge.readChange(number);
    const history = await readHistory(discussion, { author: change.author, roleOf: forge.roleOf });
    const shown = history.summary?.marker;
    const override = [overrideFor(target, head), shown?.override].find(
      (candidate) => candidate?.head === head,
    );
    const plan = reconcile(artifact, history);
    const outcome = isReplaced ? "stale" : outcomeOf(artifact, change, shown?.review);
    const conclusion = concludeReview(plan.current, override, record?.run?.gate || shown?.review?.gate);

    if (outcome === "published") {
      const syntax: ForgeSyntax = {
        suggestionFence: FORGES[forge.ref.forge].suggestionFence,
        linkTo: (place) => linesUrl(forge.ref.forge, change.url, { ...place, commit: head }),
      };
      const applied = await applyToThreads(plan, change, syntax, writer, forge);
      await writer.ensureSummary(
        history.summary,
        summaryBody(plan, history, applied, { override, check: conclusion, syntax }),
      );
    }
    const laterReviewSetIt = outcome === "superseded" && shown?.review?.head === head;
    const hasLeft = change.state === "closed" || change.head !== head;
    if (!laterReviewSetIt) {
      // The check comes last, so that whatever becomes of it costs no comment.
      const reason = whyUnenforced(conclusion, await setCheck(target, head, conclusion, { hasLeft }));
      if (outcome === "published" && (reason || hasGateWarning(history.summary)))
        await warnOfGate(target, reason);
    }
    return { outcome, conclusion, missedThreads: plan.missedThreads };
  });
}

function outcomeOf(
  artifact: Artifact,
  change: ForgeChange,
  shown: SummaryMarker["review"],
): Publication["outcome"] {
  if (shown && Date.parse(shown.createdAt) > Date.parse(artifact.createdAt)) return "superseded";
  if (change.state === "closed") return "closed";
  return change.head === artifact.change.head ? "published" : "stale";
}

async function applyToThreads(
  { current, post, changes }: Reconciliation,
  change: ForgeChange,
  syntax: ForgeSyntax,
  writer: Writer,
  forge: ForgeReader,
): Promise<Applied> {
  const threads = post.flatMap((finding) => {
    const { fingerprint, anchor } = finding;
    return anchor ? [{ fingerprint, anchor, body: threadBody(finding, current, syntax) }] : [];
  });
  const refused = new Set((await writer.postThreads(change, threads)).map(({ body }) => body));
  const posted = threads.filter(({ body }) => !refused.has(body)).map(({ fingerprint }) => fingerprint);

  const changed = new Map<string, { marker: ThreadMarker; resolved: boolean }>();
  for (const { tracked, marker, resolve, retold } of changes) {
    const { thread } = tracked;
    const { fingerprint } = tracked.marker.finding;
    const hasLeft = current.earlier.some(
      (other) => other.fingerprint === fingerprint && other.reason === LEFT_THE_CHANGE,
    );
    // The thread stays on its old lines, so a new text names its place and offers no suggestion.
    const text = retold && renderThread(retold, { linkTo: syntax.linkTo });
    if (marker) await writer.restate(tracked, marker, { head: change.head, text, hasLeft });
    const resolved = resolve === undefined ? thread.resolved : await writer.setResolved(thread, resolve);
    changed.set(fingerprint, { marker: marker ?? tracked.marker, resolved });
  }
  // GitHub's answer to a review does not name its comments, so their links take a read.
  const now = posted.length > 0 ? (await forge.readDiscussion(change.number)).threads : [];
  const own = now.flatMap((thread) => ownThread(thread) ?? []);
  const linkOf = (key: string) => own.find(({ marker }) => marker.finding.fingerprint === key)?.holder.url;
  return { posted: new Map(posted.map((key) => [key, linkOf(key)])), changed };
}
