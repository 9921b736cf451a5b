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
