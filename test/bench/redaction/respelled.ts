// Secrets as real repositories spell them: the lines that hold a well-known stand-in, with made-up values in its place.
import { spawnSync } from "node:child_process";
import { type Planted, withEveryValue } from "../../support/secret-corpus/corpus.ts";
import { cloneOf } from "../support/clones.ts";

const STAND_IN =
  /(?<![\w$./-])(?:hunter2|change_?me|s3cr3t|s3cret|p@ssw0rd|passw0rd|(?:my|test|super|top)[_-]?(?:secret|password)[_-]?(?:password|key)?\d*|(?:password|secret|pass|admin)123\d*)(?![\w./-])/gi;
const MAX_LINE = 200;

/** One of each spelling, with the line above and the line below it. */
export function respelled(repository: string): Planted[] {
  const search = ["-C", cloneOf(repository), "grep", "-IiPz", "-C1", STAND_IN.source, "HEAD"];
  const { stdout } = spawnSync("git", search, { encoding: "utf8", maxBuffer: 2 ** 29 });
  const rows = stdout.split("\n").map((row) => row.split("\0"));
  const spellings = new Map<string, Planted[]>();
  for (const [index, [path, line]] of rows.entries()) {
    const [match, second] = line && line.length < MAX_LINE ? line.matchAll(STAND_IN) : [];
    if (!match || second) continue;
    const before = line!.slice(0, match.index);
    // Letters alone, outside quotes, are as likely a variable's name.
    const isQuoted = /["'`]$/.test(before);
    if (!isQuoted && !/\d/.test(match[0])) continue;
    const isWhole = isQuoted && line![match.index + match[0].length] === before.at(-1);
    const spelling = line!.replace(STAND_IN, isWhole ? "§" : "¤");
    const [above, below] = [-1, 1].map((step) => rows[index + step]?.[1]?.slice(0, MAX_LINE) ?? "");
    const key = before.trim().slice(-30);
    if (!spellings.has(key))
      spellings.set(key, withEveryValue(path!.slice("HEAD:".length), spelling, `${above}\n`, `${below}\n`));
  }
  return [...spellings.values()].flat();
}
