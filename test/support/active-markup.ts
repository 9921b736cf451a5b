import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

export function toHtml(markdown: string): string {
  return micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
}

/** Whatever in this Markdown would do something on a forge: tags other than `allowed`, mentions, links, commands. */
export function activeMarkup(markdown: string, allowed: string[] = []): string[] {
  const html = toHtml(markdown);
  const harmless = new Set(["p", "ul", "ol", "li", "pre", "code", ...allowed]);
  const tags = [...html.matchAll(/<\/?([^\s>]*)[^>]*>?/g)]
    .filter(([tag, name]) => !harmless.has(name!) || tag.includes("class="))
    .map(([tag]) => tag);
  const text = html.replace(/<code>[^<]*<\/code>/g, " ").replace(/<[^>]*>/g, " ");
  const linked = text.match(/@\w+|\w:\/\/\w|www\.\w|[#!]\d+/g) ?? [];
  return [...tags, ...linked, ...(markdown.replaceAll("\r", "").match(/^\/\w+/gm) ?? [])];
}
