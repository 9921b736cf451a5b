import type { ByteRange } from "../../ports/cache.ts";

/** Transferring this much takes about as long as starting another request. */
const FREE_GAP = 512 * 1024;
/** Never transferred just to save a request. */
const WIDEST_GAP = 16 * 1024 * 1024;
const REQUESTS = 6;

/** Covers ascending, disjoint ranges with a few larger ones, leaving out the widest gaps. */
export function coalesce(ranges: readonly ByteRange[]): ByteRange[] {
  const gaps = ranges.slice(1).map((range, before) => {
    const { offset = 0, length = 0 } = ranges[before] ?? {};
    return { range, width: range.offset - offset - length };
  });
  const starts = new Set(
    gaps
      .sort((a, b) => b.width - a.width)
      .filter(({ width }, rank) => width > (rank < REQUESTS - 1 ? FREE_GAP : WIDEST_GAP))
      .map(({ range }) => range),
  );
  const spans: ByteRange[] = [];
  for (const range of ranges) {
    const last = spans.at(-1);
    if (last && !starts.has(range)) last.length = range.offset + range.length - last.offset;
    else spans.push({ ...range });
  }
  return spans;
}
