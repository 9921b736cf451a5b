import type { CaseResult } from "./run-case.ts";
import { intervalOf, isFound, type Mean, type Score, type Share } from "./score.ts";

const percent = (share: number) => `${Math.abs(Math.round(share * 100))}%`;
const rate = ({ count, of }: Share) => (of > 0 ? count / of : 0);
const signed = (value: number) => `${value < 0 ? "" : "+"}${Math.round(value).toLocaleString("en")}`;
const unwanted = ({ worthActingOn }: Score) => worthActingOn.of - worthActingOn.count;

function showShare(share: Share): string {
  if (share.of === 0) return "none to count";
  return `${percent(rate(share))} (${share.count} of ${share.of}; ${intervalOf(share).map(percent).join(" to ")})`;
}

function showMean({ mean, margin, max, median = mean }: Mean, digits: number): string {
  const show = (value: number) => value.toLocaleString("en", { maximumFractionDigits: digits });
  return `${show(mean)} ± ${show(margin)} (median ${show(median)}, at most ${show(max)})`;
}

export function describeScore(score: Score): string[] {
  const { found } = score;
  const rows: [string, string | undefined][] = [
    ["Defects found", showShare(found.all)],
    ["  high and medium", showShare(found.serious)],
    ["  high", showShare(found.high)],
    ["  medium", showShare(found.medium)],
    ["  low", showShare(found.low)],
    ["  needing other files", showShare(found.needingContext)],
    ["Comments worth acting on", showShare(score.worthActingOn)],
    ["Comments on clean changes", `${score.commentsOnClean} on ${score.cleanCases}`],
    ["Tokens a change", showMean(score.tokens, 0)],
    ["Billed input a change", score.billedInput && showMean(score.billedInput, 0)],
    ["Model calls in sequence", showMean(score.sequentialCalls, 1)],
  ];
  return rows.flatMap(([name, value]) => (value ? name.padEnd(28) + value : []));
}

export function describeDifference(now: Score, then: Score): string {
  const points = (pick: (score: Score) => Share) =>
    `${signed(100 * (rate(pick(now)) - rate(pick(then))))} points`;
  return [
    `defects found ${points((score) => score.found.all)}`,
    `worth acting on ${points((score) => score.worthActingOn)}`,
    `unwanted comments ${signed(unwanted(now) - unwanted(then))}`,
    `tokens ${signed(now.tokens.mean - then.tokens.mean)}`,
    ...(now.billedInput && then.billedInput
      ? [`billed input ${signed(now.billedInput.mean - then.billedInput.mean)}`]
      : []),
  ].join(", ");
}

/** What there is to learn from: each miss and each unwanted comment. */
export function describeFaults(result: CaseResult): string[] {
  const missed = result.defects
    .filter((_, index) => !isFound(result, index))
    .map(({ severity, text }) => `  missed (${severity}): ${text}`);
  const comments = result.artifact.findings.flatMap(({ path, line, title }, index) => {
    const verdict = result.judgements[index]?.verdict ?? "unjudged";
    return verdict === "worth-acting-on" && result.kind === "bug"
      ? []
      : [`  comment (${verdict}): ${path}:${line} ${title}`];
  });
  const faults = [...(result.problem ? [`  unfinished: ${result.problem}`] : []), ...missed, ...comments];
  return faults.length > 0 ? [result.id, ...faults] : [];
}
