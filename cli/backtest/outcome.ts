import type { Cost } from "@riffle/engine/artifact/artifact";
import type { Finding } from "@riffle/engine/artifact/finding";
import { billedTokens } from "@riffle/engine/artifact/rules";
import type { Fix, TracedChange } from "@riffle/eval/history/culprits";
import { type CodeFate, codeFates } from "@riffle/eval/history/fate";
import { type CaseResult, wasCutShort } from "@riffle/eval/run-case";
import { DAY } from "@riffle/runtime/clock";
import pLimit from "p-limit";
import type { Replay } from "./replay.ts";
import type { Selection } from "./selection.ts";

export interface Bug {
  fix: Fix;
  /** In the judge's words. */
  text: string;
  /** The fix's changed lines, those of the file at fault first. */
  listing: string;
  /** From the change's merge to the fix's. */
  days: number;
  /** `undecided`: the review or the judge was cut short. */
  state: "flagged" | "missed" | "undecided";
  match: { finding: Finding; reason: string } | undefined;
}

/** What one review of one change came to. */
export interface Outcome {
  change: TracedChange;
  /** It got no fair trial: it was not run, no file was reviewed, or the run or the judge failed. */
  isUnfinished: boolean;
  problem: string | undefined;
  bugs: Bug[];
  /** Commits that name the change but mend no further defect of it. */
  cleared: { fix: Fix; reason: string }[];
  others: { finding: Finding; fate: CodeFate }[];
  cost: Cost;
}

const PARALLEL_FATES = 4;

/** The bugs are always those that the first review's judge named, so that two policies face the same ones. */
async function outcomeOf(
  { git, tip }: Selection,
  { change, result: first }: Replay,
  result: CaseResult | undefined,
): Promise<Outcome> {
  const { findings = [], usage } = result?.artifact ?? {};
  const judgements = result?.judgements ?? [];
  const diagnoses = change.fixes.flatMap((fix) => {
    const diagnosis = first?.diagnoses?.find(({ commit }) => commit === fix.commit);
    return diagnosis ? { ...diagnosis, fix } : [];
  });
  const defects = diagnoses.filter(({ defect }) => defect);
  const isUnjudged =
    diagnoses.length < change.fixes.length || (defects.length > 0 && judgements.length < findings.length);
  const isUnfinished =
    !result || wasCutShort(result) || result.artifact.status === "inconclusive" || isUnjudged;

  const bugs = defects.map(({ fix, text, listing, defect }, index): Bug => {
    const at = judgements.findIndex(({ defects }) => defects.includes(index));
    const finding = findings[at];
    const isElsewhere = (file: string) => Number(!file.startsWith(`## ${(finding ?? defect)?.path} (`));
    const files = listing.split(/^(?=## )/m).sort((a, b) => isElsewhere(a) - isElsewhere(b));
    return {
      fix,
      text,
      listing: files.join("\n"),
      days: Math.max(0, Math.floor((fix.mergedAt - change.mergedAt) / DAY)),
      state: finding ? "flagged" : isUnfinished ? "undecided" : "missed",
      match: finding && { finding, reason: judgements[at]?.reason ?? "" },
    };
  });
  const others = findings.filter((_, at) => !judgements[at]?.defects.length);
  const fates = await codeFates(git, change.head, tip, others);
  return {
    change,
    isUnfinished,
    bugs,
    problem: result
      ? (result.problem ?? (isUnjudged ? first?.problem : undefined))
      : "the run stopped before it",
    cleared: diagnoses.filter(({ defect }) => !defect).map(({ fix, text }) => ({ fix, reason: text })),
    others: others.map((finding, at) => ({ finding, fate: fates[at] ?? "unknown" })),
    cost: { tokens: usage ? billedTokens(usage) : 0, dollars: usage?.modelCalls ? usage.dollars : 0 },
  };
}

export function outcomesOf(
  selection: Selection,
  replays: readonly Replay[],
  which: "result" | "compared",
): Promise<Outcome[]> {
  return pLimit(PARALLEL_FATES).map(replays, (replay) => outcomeOf(selection, replay, replay[which]));
}
