import { folderOf } from "../../text/paths.ts";
import type { Usage } from "../links/usages.ts";

const MAX_CALL_CHARS = 400;

/** `(s,,{)` for a string, an expression and an object: the kinds of a call's arguments. */
function argumentsOf({ source, offset, name }: Usage): string {
  const call = source.text.slice(offset + name.length, offset + name.length + MAX_CALL_CHARS);
  let [depth, kinds] = [0, ""];
  for (const [token] of call.matchAll(
    /"[^"\n]*"|'[^'\n]*'|\b(?:null|nil|None|undefined|true|false|\d+)\b|[()[\]{},]/gi,
  )) {
    if (depth === 1) kinds += /^["']/.test(token) ? "s" : /^\d/.test(token) ? "0" : token;
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token) && --depth <= 0) break;
  }
  return kinds;
}

/** Whether the result is awaited, returned, tested, assigned, passed on or ignored. */
function fateOf({ source, line, offset }: Usage): string {
  const before = source.text.slice(Math.max(source.lineOffsets[line - 1] ?? 0, offset - 200), offset);
  return [...new Set(before.match(/\b(?:await|return|if|while|defer|go|yield)\b|[=(]/g))].join();
}

/** `count` of the uses, each as unlike those before it as can be: in its file, folder, arguments and result. */
export function mostVaried(usages: readonly Usage[], count: number): Usage[] {
  const left = new Map(
    usages.map((usage) => {
      const { path } = usage.source;
      return [
        usage,
        [`file ${path}`, `folder ${folderOf(path)}`, `takes ${argumentsOf(usage)}`, `gives ${fateOf(usage)}`],
      ];
    }),
  );
  const seen = new Set<string>();
  // A sure call is worth more than any number of new traits in a doubtful one.
  const worthOf = ([{ confidence }, traits]: [Usage, string[]]) =>
    20 * confidence + traits.filter((trait) => !seen.has(trait)).length;
  const chosen: Usage[] = [];
  while (chosen.length < count && left.size > 0) {
    const [usage, traits] = [...left].reduce((best, other) =>
      worthOf(other) > worthOf(best) ? other : best,
    );
    chosen.push(usage);
    left.delete(usage);
    for (const trait of traits) seen.add(trait);
  }
  return chosen;
}
