import * as z from "zod";

// Models without strict schemas leave out what they have nothing to say about, and are loose with types.

/** Absent, or anything but words, reads as no words. A caller that needs them asks again. */
export const Words = z
  .unknown()
  .optional()
  .transform((value) => {
    const parts = [value].flat();
    return parts.every((part) => typeof part === "string") ? parts.join("\n") : "";
  });

/** `12`, `"12"` or `"12-14"`. */
export const LineNumber = z
  .unknown()
  .optional()
  .transform((value) => Number(/\d+/.exec(String(value))?.[0]) || null);

/** Entries are read one by one, so that a bad one costs no other. A lone entry counts as a list of one. */
export const Entries = z
  .unknown()
  .optional()
  .transform((value): unknown[] => [value ?? []].flat());

/** A word of a fixed list, in any case or spelling. */
export function wordAmong<const Word extends string>(
  words: readonly Word[],
  value: unknown,
): Word | undefined {
  const letters = (text: unknown) =>
    String(text)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  return words.find((word) => letters(word) === letters(value));
}
