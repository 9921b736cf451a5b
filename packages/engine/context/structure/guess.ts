import { blockEnd } from "./indentation.ts";
import type { Definition, Structure } from "./structure.ts";

const COMMENT = /^\s*(?:\/\/|\/\*|\* |\*\/|#(?!\w|\[)|-- )/;
const DEFINITION =
  /^(\s*)(?:[a-z]+ ){0,4}(?:(fun|func|fn|defp?|function|sub|proc)|class|struct|interface|trait|object|protocol|enum|message) +([A-Za-z_][\w-]*)/;
const MAX_DEFINITION_LINES = 2000;

/** For text that is not parsed: whole-line comments, and definitions that start with a well-known keyword. */
export function guessStructure(lines: string[], offsets: number[]): Pick<Structure, "definitions" | "prose"> {
  const definitions: Definition[] = [];
  const prose: number[] = [];
  let type: Definition | undefined;
  lines.forEach((text, index) => {
    const [start, line] = [offsets[index] ?? 0, index + 1];
    if (COMMENT.test(text)) return void prose.push(start, start + text.length);
    const [header, indent, functionKeyword, name] = DEFINITION.exec(text) ?? [];
    if (!header || !name) return;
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
  });
  return { definitions, prose };
}
