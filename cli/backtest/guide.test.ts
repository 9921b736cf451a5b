import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { startModelServer } from "../../test/simulators/model.ts";
import { removeScratchFolders, scratchFolder } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { answerBatch, shopAnswer, shopHistory } from "../../test/support/shop-history.ts";

const guide = readFileSync("docs/backtest.md", "utf8");
const [shop, folder] = [shopHistory(), scratchFolder()];
const server = await startModelServer(({ text }) => shopAnswer(text));
afterAll(async () => {
  vi.unstubAllEnvs();
  await server.close();
  removeScratchFolders();
});

/** Runs a section's commands on the shop, with their files in `folder`. Returns what each printed. */
async function follow(heading: string) {
  for (const [name, value] of Object.entries({ ...server.env, RIFFLE_DATA_DIR: folder }))
    vi.stubEnv(name, value);
  const printed: string[] = [];
  const block = guide.split(`## ${heading}\n`)[1]!.split("```")[1]!;
  for (const line of block.split("\n")) {
    const [program, name = "", ...words] = line.replace(/ *#.*/, "").split(" ");
    if (program === "export") vi.stubEnv(...name.split("="));
    if (program !== "riffle") continue;
    const args = words.map((word) =>
      word === ".."
        ? join(shop.root, word)
        : word.includes(".")
          ? join(folder, word.replace("../", ""))
          : word,
    );
    let run: { stdout: string; code: unknown };
    do {
      if (words.includes("--answers"))
        answerBatch(join(folder, "requests.jsonl"), join(folder, "results.jsonl"));
      run = await riffle(name, ...(name === "backtest" ? [shop.root] : []), ...args);
      expect(run.code).toBe(0);
    } while (words.includes("--answers") && run.stdout.startsWith("Wrote"));
    printed.push(run.stdout);
  }
  return printed;
}

const RESULT = "Of 2 bugs that reached main, Riffle would have flagged 1.";

test.each([
  ["See what it would have caught", ["3 changes merged into main and later blamed", RESULT]],
  [
    "Forecast the cost",
    [/A month, about 3 changes: .* tokens, \$/, "scaled to what 6 replayed reviews used"],
  ],
  ["Try another policy", [/Bugs flagged +1 of 2 +1 of 2/, RESULT, /Defects found +50% \(1 of 2/]],
  ["Go through Batch files", [/^Wrote \d+ requests/, RESULT]],
])("the guide's commands work: %s", async (heading, expected) => {
  mkdirSync(join(folder, "strict/.riffle"), { recursive: true });
  writeFileSync(join(folder, "strict/.riffle/rules.md"), "Check every divisor.\n");
  expect(await follow(heading)).toEqual(
    expected.map((text) =>
      typeof text === "string" ? expect.stringContaining(text) : expect.stringMatching(text),
    ),
  );
});
