import type { Config } from "../policy/config.ts";
import type { LineRange } from "../text/lines.ts";
import type { Source } from "./structure/source.ts";

export type ContextSettings = Config["context"];
export type Weights = ContextSettings["ranking"]["weights"];
export type Section = keyof ContextSettings["budget"]["perSectionCaps"];

/** Lines that may be worth sending. Candidates may overlap: each line is sent and paid for once. */
export interface Candidate extends LineRange {
  source: Source;
  /** The weight that applies to this kind of find. */
  signal: Exclude<keyof Weights, "pathProximity" | "commitRecency" | "imports">;
  /** From 0 to 1: how surely these lines bear on the change. */
  strength: number;
  reason: string;
  serves: string[];
  /** Found by following an import to or from a changed file. */
  imported?: boolean;
  /** Likely shows a break, so it goes ahead of all else. */
  urgent?: boolean;
  /** The last line of the definition that these lines begin. */
  continuesTo?: number;
  /** Only worth sending together with this candidate, which it lengthens. */
  lengthens?: Candidate;
}

export interface Scored extends Candidate {
  score: number;
}
