import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Branch } from "../../test/support/engine.ts";
import { appendToLedger } from "./ledger.ts";
import { scoreOf } from "./score.ts";

test("a run is compared only with one that had the same judge", async () => {
  const folder = await mkdtemp(join(tmpdir(), "riffle-ledger-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const artifact = await new Branch({}, { "a.ts": "export const a = 1;\n" }).review();
  const result = { id: "a", kind: "clean", defects: [], artifact, judgements: [], problem: undefined };
  const run = {
    version: 1,
    at: new Date().toISOString(),
    suite: "suite",
    model: "model",
    context: true,
  } as const;
  const judgedBy = (judge: string) =>
    appendToLedger(join(folder, "ledger.jsonl"), { ...run, judge, score: scoreOf([result, result]) });
  await judgedBy("strict");
  expect(await judgedBy("lenient")).toBeUndefined();
  expect(await judgedBy("strict")).toMatchObject({ judge: "strict" });
});
