import { expect, it } from "vitest";
import { sampleFinding } from "../../../test/support/artifact.ts";
import { renderThread } from "./finding.ts";

const render = (fields) =>
  renderThread(sampleFinding(fields), { suggestionFence: (lines) => `suggestion:${lines}` });

it("gives priority, title, why, impact, fix, what it rests on and the fingerprint", () => {
  expect(render({ fingerprint: "0123456789abcdef", rule: "No raw loops", skill: "bounds" })).toBe(
    [
      "**P2** · The loop reads past the last item",
      "`i <= items.length` runs once too often.",
      "**Impact:** Every checkout throws.",
      "**Fix:** Stop before `items.length`.",
      "<sub>correctness · rule: No raw loops · skill: `bounds` · `0123456789abcdef`</sub>",
    ].join("\n\n"),
  );
});

it.each([
  ["// one\r\ntwo\n", "```suggestion:2\n// one\ntwo\n```"],
  ["```\n", "````suggestion:2\n```\n````"],
  ["", "```suggestion:2\n```"],
])("offers %j as a committable suggestion", (replacement, block) => {
  expect(render({ line: 3, endLine: 4, replacement })).toContain(`\n\n${block}\n\n`);
});

it.each([
  ["changes nothing", { replacement: "same", evidence: "same" }],
  ["holds a mask", { replacement: "key = '<REDACTED:openaiKey>'" }],
  ["holds a command", { replacement: "a\n/Merge" }],
  ["hides a command behind a carriage return", { replacement: "a\n\r/merge" }],
  ["reverses the reading direction", { replacement: "a\u202eb" }],
  ["is for removed code", { replacement: "a", side: "old" }],
  ["covers more than the anchor", { replacement: "a", endLine: 9, anchor: sampleFinding().anchor }],
])("offers no suggestion that %s", (_, fields) => {
  expect(render(fields)).not.toContain("```");
});
