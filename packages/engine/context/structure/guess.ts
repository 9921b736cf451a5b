import { blockEnd } from "./indentation.ts";
import type { Definition } from "./structure.ts";

/** Strings with a brace are left as code, since many languages interpolate there. */
const PROSE =
  /"""[\s\S]{0,8000}?"""|^[ \t]*\/\*[^*]*(?:\*(?!\/)[^*]*){0,500}\*\/|(?<!\S)(?:\/\/|# ).*|"(?:\\.|[^"\\\n{]){0,500}"(?!\w)|(?<![\w&<])'(?:\\.|[^'\\\n{]){0,500}'(?!\w)/gm;
const DEFINITION =
  /^(\s*)(?:[a-z]+ ){0,4}(?:(fun|func|fn|defp?|function|sub|proc)|class|struct|interface|trait|object|protocol|enum|message) +([A-Za-z_][\w-]*)/;
const MAX_DEFINITION_LINES = 2000;

/** Comments and strings in text that is not parsed, as `Structure.prose` lists them. */
export function guessProse(text: string, start = 0, end = text.length): number[] {
  const offsets: number[] = [];
  for (const { 0: found, index } of text.slice(start, end).matchAll(PROSE)) {
    offsets.push(start + index, start + index + found.length);
  }
  return offsets;
}

/** Definitions that start with a well-known keyword, in text that is not parsed. */
export function guessDefinitions(lines: string[], offsets: number[]): Definition[] {
  const definitions: Definition[] = [];
  let type: Definition | undefined;
  for (const [index, text] of lines.entries()) {
    const [start, line] = [offsets[index] ?? 0, index + 1];
    const [header, indent, functionKeyword, name] = DEFINITION.exec(text) ?? [];
    if (!header || !name) continue;
    const owner = indent && type && type.endLine >= line ? type.name : undefined;
    const definition: Definition = {
      name,
      kind: functionKeyword ? "function" : "class",
      scope: owner ? "member" : "top",
      owner,
      supertypes: [],
      startLine: line,
      endLine: blockEnd(lines, line, MAX_DEFINITION_LINES),
      nameLine: line,
      nameOffset: start + header.length - name.length,
    };
    definitions.push(definition);
    if (!functionKeyword && !owner) type = definition;
  }
  return definitions;
}
