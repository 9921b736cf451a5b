import { expect, test } from "vitest";
import { diffTexts } from "../change/hunks.ts";
import { splitLines } from "../text/lines.ts";
import { changeDigest } from "./hunks.ts";
import { readIntent } from "./read.ts";

const file = (path, before, after) => ({
  path,
  oldPath: path,
  status: "modified",
  kind: "text",
  hunks: diffTexts(before, after),
  newLines: splitLines(after),
});
const code = file("a.js", "one\n", "one\ntwo\n");
const document = {
  version: 1,
  branch: "fix/it",
  changeDigest: changeDigest({ files: [code] }),
  problem: "Count to two",
  approach: "Add a line",
  assumptions: Array.from({ length: 40 }, () => `SECRET ${"word ".repeat(300)}`),
  unverified: ["Three"],
  ...{ openQuestions: [], trials: [], tour: [], verified: [], interview: [] },
};
const read = (edit, text = JSON.stringify(document)) =>
  readIntent({ branch: "fix/it", files: [edit, file(".intent/fix/it.json", "", text)] }, (t) =>
    t.replaceAll("SECRET", "***"),
  );

test("gives a masked and bounded account", () => {
  const { text, report } = read(code);
  expect(report).toMatchObject({ path: ".intent/fix/it.json", stale: false, unverified: ["Three"] });
  expect(text).toContain("Count to two");
  expect(JSON.stringify([text, report])).not.toContain("SECRET");
  expect(JSON.stringify([text, report]).length).toBeLessThan(10_000);
});

test("goes stale on an edit, and not on a rebase", () => {
  expect(read(file("a.js", "zero\none\n", "zero\none\ntwo\n")).report.stale).toBe(false);
  expect(read(file("a.js", "one\n", "one\nthree\n")).report.stale).toBe(true);
});

test.each(["{", '{"version":2}'])("passes over %s", (text) => {
  expect(read(code, text)).toBeUndefined();
});

test("reads Review Assist's documents, stale once their tour no longer fits", () => {
  const hunk = { old_start: 1, old_lines: 1, new_start: 1, new_lines: 2 };
  const theirs = JSON.stringify({
    schema_version: "0.1",
    problem: { statement: "Count to two" },
    assumptions: [{ id: "A1", assumption: "One is there", impact_if_wrong: "It starts at two" }],
    approach: { adopted: { summary: "Add a line" } },
    tour: [{ id: "T1", what: "The line", anchors: [{ path: "a.js", hunk }] }],
    verification: { performed: [], not_verified: ["Three"] },
  });
  expect(read(code, theirs)).toMatchObject({
    text: expect.stringContaining("a.js:1-2\n  The line"),
    report: {
      stale: false,
      assumptions: ["One is there\nIf wrong: It starts at two"],
      unverified: ["Three"],
    },
  });
  expect(read(file("b.js", "", "two\n"), theirs).report.stale).toBe(true);
});
