import type { Candidate, ContextSettings, Scored } from "./candidate.ts";
import type { History } from "./history/history.ts";
import { proximity } from "./imports/proximity.ts";

/** Weaker finds are not sent, however much budget remains. */
const MIN_STRENGTH = 0.2;
/** How far imports, nearness and recency together can move a score. */
const ADJUSTMENT = 0.15;
/** The changed files' surroundings are in the prompt already, so more of them adds less than a new file does. */
const CHANGED_FILE = 0.55;
/** A snippet of this many characters must be twice as relevant as a tiny one to go first. */
const COSTLY_CHARS = 1600;

function scoreOf(candidate: Candidate, { weights }: ContextSettings["ranking"], history?: History): number {
  const { source, serves, signal, strength, imported } = candidate;
  const support =
    weights.imports * (imported ? 1 : 0) +
    weights.pathProximity * Math.max(0, ...serves.map((path) => proximity(path, source.path))) +
    weights.commitRecency * (history?.recency(source.path) ?? 0);
  return weights[signal] * strength * (1 - ADJUSTMENT + ADJUSTMENT * Math.min(1, support));
}

function charsOf({ source, startLine, endLine }: Candidate): number {
  return (source.lineOffsets[endLine] ?? source.text.length) - (source.lineOffsets[startLine - 1] ?? 0);
}

/** The candidates worth sending, in the order in which to spend the budget. */
export function rank(
  candidates: Candidate[],
  ranking: ContextSettings["ranking"],
  changed: Set<string>,
  history?: History,
): Scored[] {
  const strong = candidates.filter(({ strength }) => strength >= MIN_STRENGTH);
  if (!ranking.enabled) {
    const scored = strong.map((candidate) => ({ ...candidate, score: candidate.strength }));
    return scored.sort((a, b) => Number(a.lengthens !== undefined) - Number(b.lengthens !== undefined));
  }
  return strong
    .map((candidate) => {
      const score =
        scoreOf(candidate, ranking, history) *
        (changed.has(candidate.source.path) && !candidate.urgent ? CHANGED_FILE : 1);
      return { scored: { ...candidate, score }, worth: score / (1 + charsOf(candidate) / COSTLY_CHARS) };
    })
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => Number(b.scored.urgent ?? 0) - Number(a.scored.urgent ?? 0) || b.worth - a.worth)
    .map(({ scored }) => scored);
}
