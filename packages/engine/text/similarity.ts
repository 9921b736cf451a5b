/** Words of prose and keywords of code, which say nothing about what a text concerns. */
const COMMON = new Set(
  `the and for not but are was has have with without that this from into when then than its can will does only
  never always now new use used uses should const let var def func function return import export class public
  private static void async await else elif while try catch except throw raise true false null nil none self
  undefined string number int bool boolean type interface package default err error value`.split(/\s+/),
);

export function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}_$][\p{L}\p{N}_$]{2,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word)));
}

/** Dice's coefficient: 1 for equal sets, 0 for sets that share nothing. */
export function overlapOf<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): number {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared++;
  return shared && (2 * shared) / (a.size + b.size);
}

export function similarity(a: string, b: string): number {
  return a === b ? 1 : overlapOf(wordsOf(a), wordsOf(b));
}

/** Titles at least this similar, on the same lines, name one defect. */
export const SAME_TITLE = 0.7;
