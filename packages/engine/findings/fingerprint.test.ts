import fc from "fast-check";
import { expect, test } from "vitest";
import { Branch, numberedLines } from "../../../test/support/engine.ts";
import { scriptedModels } from "../../../test/support/scripted-answers.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { exactReplacement } from "./ground.ts";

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
  ["only part of the line is quoted", "a + b", "return a + b;", "a - b"],
  ["it changes nothing", "return a;", "  return a;", "return a;"],
  ["it holds a mask", "use(key);", "use(key);", "use(<REDACTED:openaiKey>);"],
  ["its indentation is lost over several lines", "go();", "  go();", "if (ok) {\n  go();\n}"],
])("no replacement is offered when %s", (_, quote, evidence, code) => {
  expect(exactReplacement(quote, evidence, code)).toBeUndefined();
});
