import { resolve } from "node:path";
import { parseArgs } from "node:util";

const text = { type: "string" } as const;

/** One list for all benchmarks, since a run of several hands each of them the same options. */
const OPTIONS = {
  /** Holds review/comments.jsonl, retrieval/*.jsonl and gitlab-webhooks/*.json. */
  data: text,
  /** Holds clones at <owner>/<name>. */
  repos: text,
  /** A folder outside the project in which npm has installed the programs to compare with. */
  peers: text,
  /** A checkout of an earlier release, after `npm ci`. */
  baseline: text,
  /** Runs only the parts or cases whose name holds this. */
  only: text,
  /** Lists what lies behind the totals. */
  details: { type: "boolean" },
  /** `peer`: the endpoint's delay in milliseconds. */
  delay: { type: "string", default: "2000" },
  /** `checks`: this many of each clone's newest commits, in place of the data. `retrieval`: of each set. */
  commits: text,
  /** `faults`: how many histories, from which seed on, and whether to shrink one that fails. */
  runs: { type: "string", default: "500" },
  seed: { type: "string", default: "1" },
  shrink: { type: "boolean" },
  /** `retrieval`: case files, in place of the usual ones, and the budgets to score. */
  cases: { type: "string", multiple: true },
  budgets: { type: "string", default: "4000,16000" },
} as const;

export const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });

type Folder = "data" | "repos" | "peers" | "baseline";

/** Says so in one line if `what` lacks one of these folders. */
export function canRun(what: string, ...needed: Folder[]): boolean {
  const missing = [...new Set(needed)].filter((name) => !options[name]).map((name) => `--${name} DIR`);
  if (missing.length > 0) console.log(`Skipped ${what}, for want of ${missing.join(", ")}.`);
  return missing.length === 0;
}

/** Ends a benchmark that can do nothing without these folders. */
export function needs(what: string, ...needed: Folder[]): void {
  if (!canRun(what, ...needed)) process.exit();
}

export const inFolder = (name: Folder, ...path: string[]) => resolve(options[name]!, ...path);

export const isChosen = (name: string) => name.includes(options.only ?? "");
