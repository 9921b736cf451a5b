import type { BlockContent, PhrasingContent, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { type Options, toMarkdown } from "mdast-util-to-markdown";
import { clip } from "../text/lines.ts";

/** With these off, links, images, HTML and headings parse as the plain text that they are made of. */
const RICH_SYNTAX = [
  ...["attention", "autolink", "blockQuote", "characterReference", "codeIndented", "definition"],
  ...["hardBreakEscape", "headingAtx", "htmlFlow", "htmlText", "labelEnd", "labelStartImage"],
  ...["labelStartLink", "setextUnderline", "thematicBreak"],
];

/** Controls, line separators, overrides of the reading direction, and halves of a surrogate pair. */
export const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu;

/** A forge links these words even when they are escaped, though never in code: mentions, URLs and references. */
const LINKED_WORD = /@.|:\/\/|www\.|[#!]\d|\bGH-\d/i;

const MAX_LIST_DEPTH = 3;

const SERIALIZE: Options = {
  bullet: "-",
  // GitLab runs a line that starts with a slash as a quick action. The others open math, tables or strikethrough.
  unsafe: [{ character: "/", atBreak: true }, ...[..."$|~]"].map((character) => ({ character }))],
  handlers: { text: (node, _, state, info) => state.safe(node.value, { ...info, encode: ["<"] }) },
};

/** Untrusted text as Markdown that keeps only paragraphs, lists and code. */
export function prose(text: string, maxLength = 2000): string {
  return serialize(blocks(parse(printable(text, maxLength)), 0));
}

/** Untrusted text as one line of Markdown that keeps only inline code. */
export function phrase(text: string, maxLength = 300): string {
  const line = printable(text, maxLength).replace(/\s+/g, " ");
  return serialize(blocks(parse(line, ["list", "codeFenced"]), 0));
}

/** A path or a name, exactly as it is, in inline code. */
export function code(text: string, maxLength = 300): string {
  const value = printable(text, maxLength).replace(/[\t\n]/g, " ") || " ";
  return serialize([{ type: "paragraph", children: [{ type: "inlineCode", value }] }]);
}

export function fence(value: string, info?: string): string {
  return serialize([{ type: "code", lang: info, value }]);
}

function printable(text: string, maxLength: number): string {
  return clip(text, maxLength).replace(UNPRINTABLE, "");
}

function parse(text: string, alsoOff: string[] = []): RootContent[] {
  return fromMarkdown(text, { extensions: [{ disable: { null: [...RICH_SYNTAX, ...alsoOff] } }] }).children;
}

function serialize(children: BlockContent[]): string {
  return toMarkdown({ type: "root", children }, SERIALIZE).trimEnd();
}

function blocks(nodes: RootContent[], depth: number): BlockContent[] {
  return nodes.flatMap((node): BlockContent[] => {
    if (node.type === "paragraph") return [{ type: "paragraph", children: words(node.children) }];
    // The language is dropped: `suggestion`, `mermaid` and others make a block do something.
    if (node.type === "code") return [{ type: "code", value: node.value.replace(/^\//gm, " /") }];
    if (node.type !== "list") return [];
    const items = node.children.map((item) => blocks(item.children, depth + 1));
    if (depth >= MAX_LIST_DEPTH) return items.flat();
    const children = items.map((content) => ({
      type: "listItem" as const,
      spread: false,
      children: content,
    }));
    return [{ type: "list", ordered: node.ordered, start: node.start, spread: false, children }];
  });
}

function words(nodes: PhrasingContent[]): PhrasingContent[] {
  const runs: { type: "text" | "inlineCode"; value: string }[] = [];
  // Two code spans that touch would read as one span with other bounds, so neighbours of a kind are joined.
  const add = (type: "text" | "inlineCode", value = "") => {
    const last = runs.at(-1);
    if (last?.type === type) last.value += value;
    else if (value) runs.push({ type, value });
  };
  for (const node of nodes) {
    const value = "value" in node ? node.value : " ";
    if (node.type === "inlineCode") add("inlineCode", value.replace(/[\t\n]/g, " "));
    else {
      for (const word of value.replace(/\s+/g, " ").split(/( )/)) {
        const linked = LINKED_WORD.test(word) && /^([("']*)(.+?)([.,;)"']{0,3})$/.exec(word);
        add("text", linked ? linked[1] : word);
        if (!linked) continue;
        add("inlineCode", linked[2]);
        add("text", linked[3]);
      }
    }
  }
  return runs;
}
