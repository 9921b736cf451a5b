import fc from "fast-check";
import { expect, test } from "vitest";
import { Branch, numberedLines } from "../../../test/support/engine.ts";
import { scriptedModels } from "../../../test/support/scripted-answers.ts";
import { fingerprintOf } from "./fingerprint.ts";

async function fingerprints(text: string, defect: object, path = "a.ts") {
  const { findings } = await new Branch({}, { [path]: text }).review(
    scriptedModels([{ quote: "charge(", ...defect }]),
  );
  return findings.map(({ fingerprint }) => fingerprint);
}

test("line numbers, white space, prose and the part of the line that is quoted leave a fingerprint alone", async () => {
  const expected = await fingerprints("charge(card, total);\n", {});
  expect(expected).toEqual([expect.stringMatching(/^[0-9a-f]{16}$/)]);
  const space = fc.constantFrom("", " ", "\t", "   ");
  await fc.assert(
    fc.asyncProperty(
      fc.nat(40),
      space,
      space,
      fc.constantFrom("\n", "\r\n"),
      fc.lorem(),
      fc.constantFrom("charge(", "total);"),
      async (above, indent, gap, end, title, quote) => {
        expect(
          await fingerprints(`${numberedLines(above)}${indent}charge(card,${gap}total);${end}`, {
            title,
            quote,
          }),
        ).toEqual(expected);
      },
    ),
    { numRuns: 25 },
  );
});

test("path, category, code and the place among equal quotes each change it", () => {
  const finding = fc.record({
    path: fc.constantFrom("a", "b"),
    category: fc.constantFrom("security", "build"),
    evidence: fc.constantFrom("x", "y"),
  });
  fc.assert(
    fc.property(fc.tuple(finding, fc.nat(1)), fc.tuple(finding, fc.nat(1)), (a, b) => {
      expect(fingerprintOf(...a) === fingerprintOf(...b)).toBe(JSON.stringify(a) === JSON.stringify(b));
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["only part of the line is quoted", "a + b", "return a - b;", undefined],
  ["it changes nothing", "return a + b;", "return a + b;", undefined],
  ["it holds a mask", "return a + b;", "return <REDACTED:openaiKey>;", undefined],
  ["the whole line is quoted", "return a + b;", "return a - b;", "  return a - b;"],
])("a replacement is offered or withheld when %s", async (_, quote, replacement, offered) => {
  const branch = new Branch({}, { "a.ts": "function f(a, b) {\n  return a + b;\n}\n" });
  const { findings } = await branch.review(scriptedModels([{ quote, replacement }]));
  expect(findings.map((finding) => finding.replacement)).toEqual([offered]);
});
