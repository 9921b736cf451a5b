import { billedTokens } from "@riffle/engine/artifact/rules";
import { inputCost } from "@riffle/engine/ports/model";
import * as z from "zod";
import type { Defect } from "./case.ts";
import type { CaseResult } from "./run-case.ts";

const Share = z.object({ count: z.int(), of: z.int() });
export type Share = z.infer<typeof Share>;

/** `margin` is half the 95% interval. */
const Mean = z.object({
  mean: z.number(),
  margin: z.number(),
  max: z.number(),
  median: z.number().optional(),
});
export type Mean = z.infer<typeof Mean>;

export const Score = z.object({
  cases: z.int(),
  unfinished: z.int(),
  found: z.object({
    all: Share,
    serious: Share,
    high: Share,
    medium: Share,
    low: Share,
    needingContext: Share,
  }),
  worthActingOn: Share,
  cleanCases: z.int(),
  commentsOnClean: z.int(),
  tokens: Mean,
  /** Absent from what the first release recorded. */
  billedInput: Mean.optional(),
  sequentialCalls: Mean,
});
export type Score = z.infer<typeof Score>;

const Z = 1.96;

/** Wilson's 95% interval, which stays sensible for small counts and near 100%. */
export function intervalOf({ count, of }: Share): [number, number] {
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2);
  const margin = (Z / (of + Z ** 2)) * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4);
  return [centre - margin, centre + margin];
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

function meanOf(values: readonly number[]): Mean {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1);
  const median = values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
  return { mean, margin: Z * Math.sqrt(variance / values.length), max: Math.max(...values), median };
}

export function isFound({ judgements }: CaseResult, defect: number): boolean {
  return judgements.some(({ defects }) => defects.includes(defect));
}

/** A case that did not finish counts with what it has: its defects as missed, its unjudged comments as unwanted. */
export function scoreOf(results: readonly CaseResult[]): Score {
  const labelled = results.flatMap((result) =>
    result.defects.map((defect, index) => ({ ...defect, found: isFound(result, index) })),
  );
  const foundAmong = (wanted: (defect: Defect) => boolean): Share => ({
    count: labelled.filter((defect) => wanted(defect) && defect.found).length,
    of: labelled.filter(wanted).length,
  });
  const comments = (among: readonly CaseResult[]) =>
    sum(among.map(({ artifact }) => artifact.findings.length));
  const clean = results.filter(({ kind }) => kind !== "bug");
  const usages = results.map(({ artifact }) => artifact.usage);
  return {
    cases: results.length,
    unfinished: results.filter(({ problem }) => problem).length,
    found: {
      all: foundAmong(() => true),
      serious: foundAmong(({ severity }) => severity !== "low"),
      high: foundAmong(({ severity }) => severity === "high"),
      medium: foundAmong(({ severity }) => severity === "medium"),
      low: foundAmong(({ severity }) => severity === "low"),
      needingContext: foundAmong((defect) => defect.needs_context),
    },
    worthActingOn: {
      count: results
        .flatMap(({ judgements }) => judgements)
        .filter(({ verdict }) => verdict === "worth-acting-on").length,
      of: comments(results),
    },
    cleanCases: clean.length,
    commentsOnClean: comments(clean),
    tokens: meanOf(usages.map(billedTokens)),
    billedInput: meanOf(usages.map((usage) => inputCost(usage))),
    sequentialCalls: meanOf(usages.map((usage) => usage.sequentialCalls)),
  };
}

const LEAST_PRECISION = 0.7;

/** Why a release must not go out. Empty when it may. */
export function gateFailures({ worthActingOn, commentsOnClean, unfinished, found }: Score): string[] {
  return [
    unfinished > 0 && `${unfinished} cases did not finish`,
    worthActingOn.count < LEAST_PRECISION * worthActingOn.of &&
      `under ${LEAST_PRECISION * 100}% of the comments are worth acting on`,
    commentsOnClean > 0 && `${commentsOnClean} comments on clean changes`,
    found.all.of > 0 && found.all.count === 0 && "no defect was found",
  ].filter((failure) => failure !== false);
}
