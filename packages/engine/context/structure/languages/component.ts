import type { Language } from "../language.ts";
import { typescript } from "./javascript.ts";

const blank = (text: string) => text.replace(/[^\n]/g, " ");

function scriptsOnly(text: string): string {
  let result = "";
  for (const tag of text.matchAll(/<script\b(?:"[^"]{0,300}"|[^>"]){0,300}>/g)) {
    const start = tag.index + tag[0].length;
    if (start < result.length) continue;
    const end = text.indexOf("</script", start);
    if (end < 0) break;
    result += blank(text.slice(result.length, start)) + text.slice(start, end);
  }
  return result;
}

/** Vue and Svelte: the script blocks are parsed, and the markup is searched for names like any other text. */
export const component: Language = {
  ...typescript,
  extensions: ["vue", "svelte"],
  embedded: scriptsOnly,
  // The framework's compiler adds exports of its own.
  exports: { ...typescript.exports, program: () => [{ name: "*", local: "*" }] },
};
