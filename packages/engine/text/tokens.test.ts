import { readFileSync } from "node:fs";
import fc from "fast-check";
import { countTokens as reference } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countTokens } from "./tokens.ts";

const source = readFileSync(new URL("../review.ts", import.meta.url), "utf8");

test("counts as the reference tokenizer does, in code and in any script", () => {
  const texts = fc.oneof(
    fc.nat(source.length).map((at) => source.slice(at, at + 3000)),
    fc.string({ unit: "grapheme", maxLength: 200 }),
    fc.string({ unit: "binary", maxLength: 200 }),
    fc.base64String({ size: "large", maxLength: 400 }),
    fc.constantFrom("<|endoftext|>", "=".repeat(3000), "代码审查，не так ли?", " \r\n\t ", ""),
  );
  fc.assert(
    fc.property(texts, (text) => {
      expect(countTokens(text)).toBe(reference(text, { disallowedSpecial: new Set() }));
    }),
    { numRuns: 500 },
  );
});
