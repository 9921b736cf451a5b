import { expect, test } from "vitest";
import { editAt } from "./lessons.ts";

const before = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`).join("");
const at = (line: number | undefined) => ({ place: { side: "new" }, origin: { line } });

test("an edit near a comment counts, and one far from it, a shift or new line endings do not", () => {
  const after = `header\n${before.replace("line 20\n", "line 20\nguard\n")}`;
  expect(editAt(at(19), before, after)).toContain(" line 20\n+guard");
  expect(editAt(at(10), before, after)).toBe("");
  expect(editAt(at(10), before, before.replaceAll("\n", "\r\n"))).toBe("");
  expect(editAt(at(undefined), before, after)).toContain("+header");
});
