import * as z from "zod";

export const MAX_TITLE = 200;
export const MAX_PROSE = 1500;

/** Models without strict schemas leave out what they have nothing to say about. */
export const text = z.string().catch("");
export const optionalText = z.string().nullable().catch(null);

/** A list that answers for every id: silence about one is an invalid answer, never a verdict. */
export function oneForEach<Item extends { id: string }>(
  ids: readonly string[],
  item: z.ZodType<Item>,
): z.ZodType<Item[]> {
  return z
    .array(item)
    .refine(
      (items) => ids.every((id) => items.some((answer) => answer.id === id)),
      `Expected one entry for each of ${ids.join(", ")}`,
    );
}
