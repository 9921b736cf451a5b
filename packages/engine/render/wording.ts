import type { FindingIdentity } from "../artifact/finding.ts";
import { code } from "./neutralize.ts";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function commit(id: string): string {
  return code(/^[0-9a-f]{40,}$/.test(id) ? id.slice(0, 7) : id);
}

export function location({ path, line, endLine, side }: FindingIdentity): string {
  const lines = endLine > line ? `${line}-${endLine}` : line;
  return `${code(`${path}:${lines}`)}${side === "old" ? " (removed code)" : ""}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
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
