import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { readJsonLines } from "./parse-at.ts";
import { Score } from "./score.ts";

const LedgerEntry = z.object({
  version: z.literal(1, "this entry was written by a newer Riffle"),
  at: z.iso.datetime(),
  /** A hash of the cases and their labels. Only runs over the same ones are compared. */
  suite: z.string(),
  model: z.string(),
  judge: z.string(),
  context: z.boolean(),
  score: Score,
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

/** Returns the last comparable entry before this one. */
export async function appendToLedger(file: string, entry: LedgerEntry): Promise<LedgerEntry | undefined> {
  const entries = existsSync(file)
    ? await readJsonLines(file, (line) => LedgerEntry.parse(JSON.parse(line)))
    : [];
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${JSON.stringify(entry)}\n`);
  return entries.findLast(
    ({ suite, model, judge, context }) =>
      suite === entry.suite && model === entry.model && judge === entry.judge && context === entry.context,
  );
}
