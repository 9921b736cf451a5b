import { stripVTControlCharacters } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { colorsFor } from "./print.ts";
import { mapWithProgress, withProgress } from "./progress.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const usage = { inputTokens: 10_000, outputTokens: 2000, cachedTokens: 0, cacheWriteTokens: 0 };
const EVENTS = [
  { kind: "stage", stage: "reviewers" },
  { kind: "chunks", done: 0, total: 2 },
  { kind: "reading", paths: ["a\x1b[2J\n.js", "b.js"] },
  { kind: "call", purpose: "find", usage, prices: { input: 2, output: 10 } },
  { kind: "look-up", subjects: ["usages of fee"] },
  { kind: "chunks", done: 1, total: 2 },
];

function terminal(isTTY, env = {}) {
  for (const [name, value] of Object.entries({ NO_COLOR: "", TERM: "xterm", ...env }))
    vi.stubEnv(name, value);
  const stream = { isTTY, columns: isTTY && 80, rows: 24, text: "", write: (text) => (stream.text += text) };
  return stream;
}

test("a terminal gets lines that redraw, and is left with what was printed", async () => {
  const stream = terminal(true);
  const work = async ({ follow, print }) => {
    EVENTS.forEach(follow);
    await vi.waitFor(() => expect(stream.text).toContain("Looking up usages of fee"), 20_000);
    print("kept");
    await vi.waitFor(() => expect(stream.text).toMatch(/kept\n.*Reviewing/s), 20_000);
    throw new Error("failed");
  };
  await expect(withProgress("Starting", work, stream)).rejects.toThrow("failed");
  expect(stripVTControlCharacters(stream.text)).toMatch(
    /Reviewing · 1 of 2 chunks done · 12K tokens, \$0.04 · \d+ s/,
  );
  expect(stream.text).not.toContain("\x1b[2J");
  expect(stream.text.slice(stream.text.lastIndexOf("\n")).split("\x1b[2K")).toHaveLength(5);
});

test.each([
  [undefined, { CI: "true" }],
  [true, { CI: "true" }],
  [true, { TERM: "dumb" }],
])("terminal %s with %j gets plain lines, and one after a silence", async (isTTY, env) => {
  vi.useFakeTimers();
  const stream = terminal(isTTY, env);
  const work = async ({ follow }) => {
    EVENTS.forEach(follow);
    vi.advanceTimersByTime(45_000);
  };
  await withProgress("Starting", work, stream);
  expect(stream.text.trimEnd().split("\n")).toEqual([
    "riffle: Starting · 0 s",
    "riffle: Reviewing · 0 s",
    "riffle: Reading a\ufffd[2J .js, b.js · 0 of 2 chunks done · 0 s",
    "riffle: Looking up usages of fee · 0 of 2 chunks done · 12K tokens, $0.04 · 0 s",
    "riffle: Reviewing · 1 of 2 chunks done · 12K tokens, $0.04 · 0 s",
    "riffle: Reviewing · 1 of 2 chunks done · 12K tokens, $0.04 · 30 s",
  ]);
});

test.each([
  [undefined, {}],
  [undefined, { CI: "false" }],
  [true, {}],
])("terminal %s with %j gets nothing of short work", async (isTTY, env) => {
  const stream = terminal(isTTY, env);
  await withProgress("Starting", async ({ follow }) => EVENTS.forEach(follow), stream);
  expect(stream.text).toBe("");
});

test("a change that fails keeps the waiting ones from being worked on", async () => {
  const work = vi.fn().mockRejectedValue(new Error("failed"));
  await expect(mapWithProgress("Scoring", [1, 2, 3, 4, 5, 6], 1, work)).rejects.toThrow("failed");
  await new Promise(setImmediate);
  expect(work.mock.calls.length).toBeLessThan(3);
});

test.each([
  [true, {}, true],
  [true, { NO_COLOR: "1" }, false],
  [true, { TERM: "dumb" }, false],
  [undefined, { CI: "true" }, false],
])("terminal %s with %j is coloured: %s", (isTTY, env, expected) => {
  expect(colorsFor(terminal(isTTY, env)).red("x") !== "x").toBe(expected);
});
