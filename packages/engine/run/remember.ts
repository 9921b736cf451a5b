import { MODEL_SOURCE } from "../findings/candidate.ts";
import type { Settled } from "../findings/settle.ts";
import { type Verdict, writeMemo } from "../plan/memo.ts";
import { basisOf } from "../plan/rechecks.ts";
import type { Opinion } from "./consult.ts";
import type { Run } from "./run.ts";
import type { Work } from "./work.ts";

/** A run that ended so is started again, and must then ask the same questions to find its saved answers. */
const RESUMABLE = new Set(["throttled", "stopped", "unanswered"]);

function verdictsOf(
  { code }: Run,
  work: Work,
  opinion: Opinion,
  { findings, hidden, earlier }: Settled,
): Record<string, Verdict> {
  const unanswered = work.rechecks
    .map(({ earlier }) => earlier.fingerprint)
    .filter((fingerprint) => !opinion.rechecks.has(fingerprint));
  const standing = [...findings, ...hidden.map(({ finding }) => finding)].map((finding) => ({
    ...finding,
    state: "present" as const,
    reason: "nothing shows that it is fixed",
  }));
  const fixed = earlier
    .filter(({ outcome }) => outcome === "fixed")
    .map((finding) => ({ ...finding, state: "fixed" as const }));
  return Object.fromEntries(
    [...standing, ...fixed]
      .filter(({ source }) => source === MODEL_SOURCE)
      .map(({ fingerprint, state, reason, ...subject }) => [
        fingerprint,
        // No patch has this name, so a re-check that went unanswered is due again.
        {
          state,
          reason,
          basis: unanswered.includes(fingerprint) ? ["unchecked"] : basisOf(subject, work.reviewable, code),
        },
      ]),
  );
}

/** Keeps the complete results, so that the next review pays only for what has changed. */
export async function remember(run: Run, work: Work, opinion: Opinion, settled: Settled): Promise<void> {
  const { gateway, request, ports, code, memo } = run;
  if (!gateway || RESUMABLE.has(gateway.interruption?.cause ?? "")) return;
  await writeMemo(ports.cache, request.changeId, {
    version: 1,
    base: code.change.base,
    head: code.change.head,
    afresh: request.afresh ?? memo?.afresh,
    summary: opinion.summary,
    files: [...opinion.results],
    findings: [...settled.findings.map((finding) => ({ finding })), ...settled.hidden],
    verdicts: verdictsOf(run, work, opinion, settled),
  });
}
