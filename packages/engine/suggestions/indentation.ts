import { languageOf } from "../context/structure/languages.ts";

/** One way to read the indentation of a model's code. */
interface Reading {
  code: string[];
  /** Chosen even when another reading parses too. */
  evident: boolean;
}

export const indentOf = (text = "") => /^[ \t]*/.exec(text)?.[0] ?? "";

export const isBlank = (text: string) => !text.trim();

const indentsOf = (lines: readonly string[]) => lines.filter((text) => !isBlank(text)).map(indentOf);

const shallowest = (indents: string[]) => indents.toSorted((a, b) => a.length - b.length)[0] ?? "";

/** A string or here-document that runs over lines, where leading white space is content. */
function holdsLongString(lines: string[]): boolean {
  const opens = (text: string) =>
    text.split(/`|"""|'''/).length % 2 === 0 || /<<[-~<]?['"]?[A-Z]|@"/.test(text);
  return lines.slice(0, -1).some(opens);
}

/** How `proposed` may have been meant to sit in the place of `original`. Empty when there is no telling. */
export function indentations(
  path: string,
  file: readonly string[],
  original: string[],
  proposed: string[],
): Reading[] {
  const originalIndents = indentsOf(original);
  const [wanted = ""] = originalIndents;
  const margin = shallowest(originalIndents);
  const [given = "", ...later] = indentsOf(proposed);
  const first = proposed.findIndex((text) => !isBlank(text));
  const verbatim = holdsLongString(proposed);
  const shifted = (from: string, to: string) =>
    proposed.map((text) => (isBlank(text) ? "" : to + text.slice(from.length)));
  const readings: Reading[] = [];
  const add = (code: string[], evident: boolean) => {
    const indents = indentsOf(code);
    const leavesBlock = margin !== "" && indents.includes("");
    if (verbatim || !(leavesBlock || mixesTabs(originalIndents, indents))) readings.push({ code, evident });
  };

  if (given === wanted) add(proposed, true);
  else if (given === "" || (shallowest(later) === "" && margin + given === wanted)) {
    // Either every line lost the margin, or the answer was trimmed and only its first line did.
    const step = stepOf(file);
    const whole = shifted("", margin);
    if (!verbatim && margin + given === wanted) add(whole, stepsRightly(whole, step));
    if (given === "" && later.length + Number(margin !== wanted) > 0) {
      const trimmed = proposed.with(first, wanted + proposed[first]);
      const keptDepth = verbatim
        ? later.join() === originalIndents.slice(1).join()
        : later.every((indent) => indent.startsWith(margin));
      if (keptDepth) add(trimmed, stepsRightly(trimmed, step));
    }
  } else {
    // The model chose another depth: to move the code into another block, or by miscounting.
    const onlyMoves =
      proposed.map((text) => text.trim()).join("\n") === original.map((text) => text.trim()).join("\n");
    const language = languageOf(path);
    const depthIsCosmetic = language !== undefined && !language.indented;
    add(proposed, onlyMoves);
    if (!onlyMoves && !verbatim && later.every((indent) => indent.startsWith(given)))
      add(shifted(given, wanted), depthIsCosmetic);
  }
  return readings;
}

/** Spaces where the code has tabs, or the reverse: an error in Python, Make and YAML, and untidy elsewhere. */
function mixesTabs(before: string[], after: string[]): boolean {
  // One space after tabs aligns the stars of a block comment.
  const kindOf = (indent: string) => indent.replace(/\t $/, "\t").replace(/(.)\1+/g, "$1");
  const known = new Set(before.map(kindOf).filter(Boolean));
  return known.size > 0 && after.some((indent) => indent !== "" && !known.has(kindOf(indent)));
}

/** The file's usual step from a line to a deeper one. */
function stepOf(file: readonly string[]): number {
  const depths = indentsOf(file).map((indent) => indent.length);
  const counts = new Map<number, number>();
  for (const [index, depth] of depths.entries()) {
    const step = depth - (depths[index - 1] ?? depth);
    if (step > 0) counts.set(step, (counts.get(step) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

/** The second line is one step deeper if the first opens a block or goes on in it, and level otherwise. */
function stepsRightly(code: string[], step: number): boolean {
  const [first = "", second = ""] = code.filter((text) => !isBlank(text));
  const opens = /([:{[(=>|&\\]|\b(do|then))\s*$|^\s*- .*: /.test(first) || /^\s*[.?:&|+]/.test(second);
  return indentOf(second).length - indentOf(first).length === (opens ? step : 0);
}
