import { splitLines } from "../../text/lines.ts";
import { extractStructure } from "./extract.ts";
import { parserFor } from "./grammar.ts";
import { guessStructure } from "./guess.ts";
import type { Language } from "./language.ts";
import { languageOf } from "./languages.ts";
import type { Structure } from "./structure.ts";

export interface Source extends Structure {
  path: string;
  text: string;
  lines: string[];
  /** The offset at which each line starts. */
  lineOffsets: number[];
  language: Language | undefined;
}

const MAX_PARSED_CHARS = 1_000_000;
const MAX_PARSE_MILLISECONDS = 5000;

/** Lines and names only. */
export function plainSource(path: string, text: string): Source {
  const lineOffsets = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lineOffsets.push(at + 1);
  const structure: Structure = { definitions: [], imports: [], exports: [], prose: [], parsed: "none" };
  return { path, text, lines: splitLines(text), lineOffsets, language: languageOf(path), ...structure };
}

/** What keywords and indentation show, at a fraction of the cost of parsing. */
export function skimSource(path: string, text: string): Source {
  const source = plainSource(path, text);
  return { ...source, ...guessStructure(source.lines, source.lineOffsets) };
}

export async function parseSource(path: string, text: string): Promise<Source> {
  const language = languageOf(path);
  if (!language || text.length > MAX_PARSED_CHARS) return skimSource(path, text);
  const parser = await parserFor(language.grammar);
  const deadline = performance.now() + MAX_PARSE_MILLISECONDS;
  const tree = parser.parse(language.embedded?.(text) ?? text, null, {
    progressCallback: () => performance.now() > deadline,
  });
  if (!tree) {
    // A cancelled parse would otherwise resume on the next file.
    parser.reset();
    return skimSource(path, text);
  }
  try {
    return { ...plainSource(path, text), ...extractStructure(tree.rootNode, language, text) };
  } finally {
    tree.delete();
  }
}
