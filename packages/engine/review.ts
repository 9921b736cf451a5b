import type { Artifact } from "./artifact/artifact.ts";
import { placesOf } from "./artifact/finding.ts";
import { isUnfinished } from "./artifact/rules.ts";
import { withRaised } from "./attachments/raised.ts";
import { openCode } from "./code/open.ts";
import { sourcesOf } from "./context/structure/sources.ts";
import type { Stage } from "./gateway/events.ts";
import { Gateway } from "./gateway/gateway.ts";
import { Meter } from "./gateway/meter.ts";
import { requestMaker } from "./gateway/question.ts";
import { readIntent } from "./intent/read.ts";
import { describePlan, planReview } from "./plan/plan.ts";
import { triage } from "./plan/triage.ts";
import { selectGuidance } from "./policy/guidance.ts";
import { activeSuppressions, isInForce } from "./policy/memory.ts";
import { DENY_LIST_UNKNOWN } from "./policy/redaction.ts";
import { policyReport } from "./policy/report.ts";
import { chooseReuse } from "./reuse/choose.ts";
import { readMemo, writeMemo } from "./reuse/memo.ts";
import { verdictsOf } from "./reuse/verdicts.ts";
import { artifactOf } from "./review-report.ts";
import { type ReviewPorts, type ReviewRequest, tokenBudgetOf } from "./review-request.ts";
import { estimateReview } from "./reviewers/bill.ts";
import { briefer } from "./reviewers/briefing.ts";
import { runChecks } from "./reviewers/checks/run-checks.ts";
import { accountFor, resultsOf } from "./reviewers/coverage.ts";
import * as instructions from "./reviewers/instructions.ts";
import { retrieveRelated } from "./reviewers/related-code.ts";
import { openingsOf, runTeam } from "./reviewers/team.ts";
import { outlineOf, walkthroughOf } from "./reviewers/walkthrough.ts";
import { digest } from "./text/digest.ts";
import { matchCandidates } from "./tracking/match.ts";
import { decideOutcomes } from "./tracking/outcomes.ts";
import { partOf } from "./tracking/part.ts";
import { recheck } from "./tracking/recheck.ts";
import { trackDismissed } from "./tracking/suppress.ts";
import { trackFindings } from "./tracking/tracked.ts";

/** A run that ended so is started again, and must then ask the same questions to find its saved answers. */
const RESUMABLE = ["throttled", "stopped", "unanswered"];

/**
 * Reviews one change. A model's failure ends in an artifact that says so; a failure of the repository or the
 * cache is thrown.
 */
export async function review(request: ReviewRequest, ports: ReviewPorts): Promise<Artifact> {
  const { changeId, runId, diff, policy, skills, withoutContext = false, afresh, plainAuthor } = request;
  const { cache, models } = ports;
  const { only, rehearse } = request;
  const part = partOf(diff, only);
  const startedAt = new Date();
  const meter = new Meter();
  const stage = <T>(name: Stage, work: () => Promise<T>) => {
    ports.onProgress?.({ kind: "stage", stage: name });
    return meter.time(name, work);
  };

  const refusal = policy.denyListUnknown ? DENY_LIST_UNKNOWN : undefined;
  const checksOnly = request.checksOnly ?? (models ? refusal : "no model is configured");
  // The checks have no use for another repository's index.
  const surroundings = {
    ...request.surroundings,
    ...(checksOnly && !rehearse && { repositories: [] }),
  };
  const code = await stage("index", () => openCode(diff, policy, ports, surroundings));
  const { mask } = code;
  const { parses } = sourcesOf(code.snapshot);
  await parses.load(cache, changeId);
  const tokenBudget = tokenBudgetOf(request);
  const progress = { cache, runId, scope: `${changeId} ${afresh ?? ""}` };
  const gateway =
    models && !checksOnly ? new Gateway({ ...ports, models, mask, tokenBudget, progress, meter }) : undefined;

  // What is known before any model is asked: earlier findings, the team's dismissals, and the checks' findings.
  const saved = gateway || (rehearse && models) ? await readMemo(cache, changeId) : undefined;
  const memo = gateway && saved;
  const suppressions = activeSuppressions(policy, startedAt);
  const stored = request.earlier.map((finding) => code.paths.unmask(finding));
  const gate = policyReport(policy, diff.files, stored.flatMap(placesOf));
  const earlier = [...(await trackFindings(stored, memo, gate, code)), ...trackDismissed(suppressions, code)];
  const checks = await stage("checks", () => runChecks(code, policy));
  const known = matchCandidates(withRaised(code.attachments, checks.candidates), earlier, { code, gate });
  known.tracked = part.narrow(known.tracked);

  // Which files a model must read now. The title and description are no part of the set-up: an edit voids nothing.
  const { reviewable, passedOver } = await triage(code, policy, request.trustedCommit, part.has);
  const intent = readIntent(code.change, mask);
  const decisions = policy.memory.filter(
    (entry) => entry.type !== "suppression" && isInForce(entry, startedAt),
  );
  const setup = digest(
    [policy.digest, decisions, skills, withoutContext],
    [models?.main.id, models?.verifier.id, instructions],
    [intent?.report.assumptions, intent?.report.unverified],
  );
  const { reusable, focus, focusKey, wantsAll } = await chooseReuse(reviewable, saved, setup, request, code);
  // A rehearsal builds every prompt, and only its estimate counts on reuse.
  const reused: typeof reusable = gateway ? reusable : new Map();
  const pending = reviewable.filter(({ path }) => !reused.has(path));
  const files = gateway || rehearse ? pending : [];
  const plan = await stage("plan", () => planReview({ files, code, policy, tokenBudget, withoutContext }));
  const planned = { ...describePlan(plan), tokenBudget };
  ports.onProgress?.({ kind: "plan", plan: planned });
  const sources = {
    pending,
    reviewable,
    code,
    cache,
    gateway,
    settings: policy.config.context,
    embedderId: models?.embedder?.id,
  };
  const related = await stage("context", () =>
    retrieveRelated(withoutContext ? [] : plan.chunks.flat(), sources),
  );
  await parses.save(cache, changeId);

  // The reviewers search and verify while the earlier findings are re-checked.
  const mayLookUp = !withoutContext && code.snapshot.paths.length > 0;
  const material = {
    code,
    policy,
    skills,
    mayLookUp,
    focus,
    steps: reused.size > 0 ? memo?.outline?.steps : undefined,
    intent: intent?.text,
    snippets: related.snippets,
    tracked: known.tracked,
  };
  const team = { plan, policy, code, brief: briefer(plan.chunks, material) };
  const unsent = gateway ? [] : plan.chunks.flatMap((chunk) => openingsOf(chunk, team));
  const openings = unsent.map(requestMaker(mask));
  for (const opening of openings) ports.onPrompt?.(opening);
  const prices = models ? models.main.prices : request.prices;
  const [searched, rechecked] = await stage("reviewers", () =>
    Promise.all([
      gateway ? runTeam(team, gateway) : { results: [], untouched: [] },
      gateway
        ? recheck(known.tracked, {
            verdicts: memo?.verdicts ?? {},
            files: reviewable,
            pending,
            code,
            gateway,
          })
        : { tracked: known.tracked, failures: [] },
    ]),
  );
  const chunks = searched.results;
  const reviewed = await resultsOf(searched, related.snippets, setup, code);
  const account = accountFor({
    reviewable,
    passedOver,
    reused,
    reviewed,
    checksOnly,
    failures: new Map([
      ...rechecked.failures.map(({ path, reason }) => [path, reason] as const),
      ...chunks.flatMap(({ failures }) => [...failures]),
    ]),
    whyUnaffordable: (path) =>
      `over the budget of ${tokenBudget.toLocaleString("en")} tokens; ${plan.oversized.has(path) ? "it needs a larger one" : "the next review goes on from here"}`,
  });

  // What stands now.
  const matched = matchCandidates(
    chunks.flatMap(({ kept }) => kept),
    rechecked.tracked,
    { code, gate },
  );
  matched.tracked = part.narrow(matched.tracked);
  const report = policyReport(
    policy,
    part.files,
    matched.tracked.flatMap(({ places }) => places),
  );
  const lastReviewed = new Map(memo?.files);
  const lastReviewedAt = (path: string) => {
    if (wantsAll) return undefined;
    return memo ? lastReviewed.get(path)?.head : request.lastReviewedHead;
  };
  const wholeChange = !checksOnly && !only && !isUnfinished(account.status);
  const outcomes = await stage("findings", () =>
    decideOutcomes(
      matched.tracked,
      { checked: checks.checked, wholeChange },
      { policy, gate: report, suppressions, plainAuthor, lastReviewedAt },
      code,
    ),
  );

  for (const result of reviewed.values()) result.focus = focusKey;
  const results = [...reused, ...reviewed];
  const outline = outlineOf(chunks, memo?.outline, (path) => reused.has(path), code);
  const said = chunks.flatMap(({ searches }) => searches).find((search) => search.summary)?.summary;
  // A reviewer who read the lesser part of the change cannot sum it up as well as the last one did.
  const summary = (reused.size > pending.length ? memo?.summary || said : said || memo?.summary) ?? "";
  if (gateway && !only && !RESUMABLE.includes(gateway.interruption?.cause ?? "")) {
    const verdicts = verdictsOf(
      { ...outcomes, findings: outcomes.standing },
      rechecked.failures,
      reviewable,
      code,
    );
    await writeMemo(cache, changeId, {
      version: 1,
      head: diff.head,
      afresh: afresh ?? memo?.afresh,
      summary,
      outline,
      files: results,
      findings: outcomes.standing,
      verdicts,
    });
  }

  const guidance = selectGuidance(policy, code.change, { ...skills, paths: pending.map(({ path }) => path) });
  return artifactOf(
    request,
    { account, outcomes, results: results.map(([, result]) => result), intent },
    {
      createdAt: startedAt.toISOString(),
      interruption: gateway?.interruption,
      summary: diff.files.length > 0 ? summary : "",
      walkthrough: walkthroughOf(outline, reviewable, code),
      focus: gateway && focus,
      model: gateway && models?.main.name,
      policy: report,
      plan: { ...guidance.report, ...planned },
      candidates: [
        ...known.records,
        ...matched.records,
        ...outcomes.candidates,
        ...chunks.flatMap(({ records }) => records),
      ],
      context: [...related.snippets, ...chunks.flatMap(({ lookedUp }) => lookedUp)],
      omittedContext: related.omitted,
      notes: [...checks.notes, ...part.notes(), ...related.notes],
      usage: meter.usage,
      estimate: rehearse ? estimateReview(openings, team, { reusable, prices, tokenBudget }) : undefined,
    },
    code,
  );
}
