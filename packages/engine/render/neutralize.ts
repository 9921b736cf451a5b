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

/**
 * What a link can be made of. Chinese, Japanese and Thai put no space around a word, and Korean, Hebrew and
 * Arabic join particles to it, so a word also ends where its script does.
 */
const WORD = /((?:[!-~\p{Script=Latin}]|[\u0300-\u036f])+)/u;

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
  const line = singleSpaced(printable(text, maxLength));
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

/** Untrusted text in a block with a copy button. Older GitLab versions run a quick action even there. */
export function copyable(text: string): string {
  return fence(
    text
      .replace(UNPRINTABLE, "")
      .replace(/^\//gm, " /")
      .replace(/(`{20})`+/g, "$1"),
  );
}

function printable(text: string, maxLength: number): string {
  return clip(text, maxLength).replace(UNPRINTABLE, "");
}

/** A lone no-break or ideographic space is part of the sentence's typography. */
function singleSpaced(text: string): string {
  return text.replace(/\s+/g, (space, at) => (at > 0 && /^[\u00a0\u202f\u3000]$/.test(space) ? space : " "));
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
      const parts = singleSpaced(value).split(WORD);
      for (const [index, word] of parts.entries()) {
        // With the next character, since a name in another script may follow an `@`.
        const isLinked = index % 2 === 1 && LINKED_WORD.test(word + (parts[index + 1]?.[0]?.trim() ?? ""));
        const linked = isLinked && /^([("']*)(.+?)([.,;)"']{0,3})$/.exec(word);
        add("text", linked ? linked[1] : word);
        if (!linked) continue;
        add("inlineCode", linked[2]);
        add("text", linked[3]);
      }
    }
  }
  return runs;
}
