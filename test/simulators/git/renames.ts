import type { Objects } from "./objects.ts";
import type { Difference } from "./trees.ts";

const MAX_PAIRS = 16;

/** Joins removals and additions into renames. Gives nothing where git, whose bar is 50%, might see it otherwise. */
export function withRenames(objects: Objects, changed: Difference[]): Difference[] | undefined {
  const removed = changed.filter(({ after }) => !after);
  const added = changed.filter(({ before }) => !before);
  if (removed.length * added.length > MAX_PAIRS) return undefined;
  const linesOf = ({ before, after }: Difference) =>
    objects
      .get((before ?? after)!.id)!
      .body.toString("latin1")
      .split(/(?<=\n)/);
  const size = (lines: string[]) => lines.join("").length;

  const alike = removed
    .flatMap((from) =>
      added.map((to) => {
        const [old, next] = [linesOf(from), linesOf(to)];
        const shared = size([...new Set(old)].filter((line) => next.includes(line)));
        return { from, to, score: shared / Math.max(size(old), size(next)) };
      }),
    )
    .filter(({ score }) => !(score < 0.3));
  const joined = new Set(alike.flatMap(({ from, to }) => [from, to]));
  if (joined.size < alike.length * 2 || !alike.every(({ score }) => score > 0.6)) return undefined;
  return changed.flatMap((pair) => {
    const before = alike.find(({ to }) => to === pair)?.from.before;
    return before ? [{ ...pair, before }] : joined.has(pair) ? [] : [pair];
  });
}
