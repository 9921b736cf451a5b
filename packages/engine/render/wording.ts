import type { Place } from "../artifact/finding.ts";
import { count } from "../text/count.ts";
import { groupBy } from "../text/group-by.ts";
import { code, phrase } from "./neutralize.ts";

export function commit(id: string): string {
  return code(/^[0-9a-f]{40,}$/.test(id) ? id.slice(0, 7) : id);
}

export function location({ path, line, endLine, side, evidence }: Place & { evidence?: string }): string {
  if (evidence === "") return code(path);
  const lines = endLine > line ? `${line}-${endLine}` : line;
  return `${code(`${path}:${lines}`)}${side === "old" ? " (removed code)" : ""}`;
}

/** As many items as fit in `room` characters, and then the number left out. */
export function fit<Item>(items: readonly Item[], room: number, render: (item: Item) => string): string[] {
  const shown: string[] = [];
  let left = room;
  for (const item of items) {
    const text = render(item);
    left -= text.length + 2;
    if (left < 0) return [...shown, `- and ${(items.length - shown.length).toLocaleString("en-US")} more`];
    shown.push(text);
  }
  return shown;
}

/** The bullet, and the count of the paths that are not named. */
const LINE_FRAME = 30;

export interface PathReason {
  path: string;
  reason: string;
}

/** One line for each reason, naming as many of its paths as its share of `room` holds. */
export function byReason(entries: readonly PathReason[], room: number, maxPaths = entries.length): string[] {
  const groups = groupBy(entries, ({ reason }) => reason);
  return fit([...groups], room, ([reason, paths]) => {
    const why = reason && `: ${phrase(reason)}`;
    let left = room / groups.size - why.length - LINE_FRAME;
    const named: string[] = [];
    for (const { path } of paths.slice(0, maxPaths)) {
      const name = code(path);
      left -= name.length + 2;
      if (left < 0 && named.length > 0) break;
      named.push(name);
    }
    const others = paths.length - named.length;
    return `- ${named.join(", ")}${others > 0 ? ` and ${count(others, "other file")}` : ""}${why}`;
  });
}
