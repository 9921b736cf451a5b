import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

export interface CommandLine {
  /** As typed: `/riffle`, or a slip of it. */
  prefix: string;
  /** The rest of its line. */
  line: string;
  /** What follows, up to the next command. */
  below: string;
}

const PREFIX = /^[ \t]*(\/rif+(?:le|el))(?![\w/.])[:,]?/gim;
const QUOTING_TAG = /<(\/?)(?:blockquote|pre|code)\b/gi;
/** GitLab quotes all between two such lines, which CommonMark reads as empty quotes. */
const QUOTE_FENCE = /^>>>+[ \t]*$/gm;

/** The stretches that the author says in their own voice: outside quotes, lists, code and HTML. */
function spokenRanges(body: string): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  let [depth, fenced] = [0, false];
  const visit = (node: Nodes) => {
    const [start, end] = [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
    if (node.type === "text" && depth === 0 && !fenced) ranges.push({ start, end });
    if (node.type === "root" || node.type === "paragraph" || node.type === "heading")
      node.children.forEach(visit);
    if (node.type === "blockquote")
      for (const _ of body.slice(start, end).matchAll(QUOTE_FENCE)) fenced = !fenced;
    if (node.type === "html")
      for (const [, closes] of node.value.matchAll(QUOTING_TAG))
        depth = Math.max(0, depth + (closes ? -1 : 1));
  };
  visit(fromMarkdown(body));
  return ranges;
}

/** A comment without what it quotes. */
export function spokenText(comment: string): string {
  return spokenRanges(comment)
    .map(({ start, end }) => comment.slice(start, end))
    .join("\n");
}

/** The lines of a comment that begin with `/riffle`. */
export function commandLines(comment: string): CommandLine[] {
  const body = comment.replace(/\r\n?/g, "\n");
  const matches = [...body.matchAll(PREFIX)];
  const ranges = matches.length > 0 ? spokenRanges(body) : [];
  const spoken = matches.filter(({ index, 0: text }) => {
    const slash = index + text.indexOf("/");
    return ranges.some(({ start, end }) => start <= slash && slash < end);
  });
  return spoken.map(({ index, 0: text, 1: prefix = "" }, at) => {
    const [line = "", ...below] = body.slice(index + text.length, spoken[at + 1]?.index).split("\n");
    return { prefix, line: line.trim(), below: below.join("\n") };
  });
}
