import type { Artifact } from "@riffle/engine/artifact/artifact";
import { summaryBody, threadBody } from "@riffle/engine/lifecycle/bodies";
import { type Conclusion, concludeReview } from "@riffle/engine/lifecycle/conclusion";
import { readHistory } from "@riffle/engine/lifecycle/history";
import type { Applied } from "@riffle/engine/lifecycle/ledger";
import type { SummaryMarker } from "@riffle/engine/lifecycle/marker";
import { type Reconciliation, reconcile } from "@riffle/engine/lifecycle/reconcile";
import type { Forge, ForgeChange } from "@riffle/platforms/forge";
import { type Clock, systemClock } from "@riffle/runtime/clock";
import { converge } from "./converge.ts";
import { ensureCheck, type Writer } from "./writer.ts";

export interface Publication {
  /** Only `published` wrote comments. `stale`: the head has moved. `superseded`: a later review is shown. */
  outcome: "published" | "stale" | "superseded" | "closed";
  /** It leaves out the findings that members have settled since the review. */
  conclusion: Conclusion;
  missedThreads: Reconciliation["missedThreads"];
}

interface PublishOptions {
  override?: SummaryMarker["override"];
  clock?: Clock;
}

const SUGGESTION_SYNTAX = {
  github: () => "suggestion",
  gitlab: (lines: number) => `suggestion:-${lines - 1}+0`,
};

/** Brings a change's threads, summary and check into line with an artifact. Safe to repeat, or to cut short. */
export function publishReview(
  forge: Forge,
  number: number,
  artifact: Artifact,
  { override: given, clock = systemClock }: PublishOptions = {},
): Promise<Publication> {
  const { head } = artifact.change;
  return converge({ forge, number, clock }, async (discussion, writer) => {
    const [change, history] = await Promise.all([
      forge.readChange(number),
      readHistory(discussion, forge.canWrite),
    ]);
    const shown = history.summary?.marker;
    const override = [given, shown?.override].find((candidate) => candidate?.head === head);
    const plan = reconcile(artifact, history);
    const outcome = outcomeOf(artifact, change, shown?.review);

    if (outcome === "published") {
      const applied = await applyToThreads(plan, change, forge, writer);
      await writer.ensureSummary(history.summary, summaryBody(plan, history, applied, override));
    }
    const conclusion = concludeReview(plan.current, override);
    const laterReviewSetIt = outcome === "superseded" && shown?.review?.head === head;
    if (!laterReviewSetIt) await ensureCheck(forge, { ...conclusion, head, number });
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
  forge: Forge,
  writer: Writer,
): Promise<Applied> {
  const syntax = SUGGESTION_SYNTAX[forge.ref.forge];
  const threads = post.flatMap((finding) => {
    const { fingerprint, anchor } = finding;
    return anchor ? [{ fingerprint, anchor, body: threadBody(finding, current, syntax) }] : [];
  });
  const refused = new Set((await writer.postThreads(change, threads)).map(({ body }) => body));
  const posted = threads.filter(({ body }) => !refused.has(body)).map(({ fingerprint }) => fingerprint);

  const changed = [];
  for (const { tracked, marker, resolve } of changes) {
    const { thread } = tracked;
    if (marker) await writer.restate(tracked, marker, change.head);
    const resolved = resolve === undefined ? thread.resolved : await writer.setResolved(thread, resolve);
    changed.push([
      tracked.marker.finding.fingerprint,
      { marker: marker ?? tracked.marker, resolved },
    ] as const);
  }
  return { posted: new Set(posted), changed: new Map(changed) };
}
