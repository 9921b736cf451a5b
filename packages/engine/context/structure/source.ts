import { LRUCache } from "lru-cache";
import type { Range } from "web-tree-sitter";
import { fileType } from "../../change/file-type.ts";
import { digest } from "../../text/digest.ts";
import { splitLines } from "../../text/lines.ts";
import { functionBodies, rangesOutside } from "./bodies.ts";
import { extractStructure } from "./extract.ts";
import { parserFor } from "./grammar.ts";
import { guessDefinitions, guessProse } from "./guess.ts";
import type { Language } from "./language.ts";
import { languageOf } from "./languages.ts";
import { countUpTo } from "./offsets.ts";
import type { Parses } from "./parses.ts";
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

/** A process that serves many reviews meets most files again. By content, and sized by the text that names pin. */
const recent = new LRUCache<string, Structure>({ max: 500, maxSize: 8 * MAX_PARSED_CHARS });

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
  // In configuration and documents, what is quoted is the content.
  const isCode = !["config", "docs"].includes(fileType(path));
  return {
    ...source,
    definitions: guessDefinitions(source.lines, source.lineOffsets),
    prose: isCode ? guessProse(text) : [],
  };
}

async function structureOf(text: string, language: Language, includedRanges: Range[]) {
  const parser = await parserFor(language.grammar);
  const deadline = performance.now() + MAX_PARSE_MILLISECONDS;
  const tree = parser.parse(language.embedded?.(text) ?? text, null, {
    includedRanges,
    progressCallback: () => performance.now() > deadline,
  });
  // A cancelled parse would otherwise resume on the next file.
  if (!tree) parser.reset();
  try {
    return tree ? extractStructure(tree.rootNode, language, text) : undefined;
  } finally {
    tree?.delete();
  }
}

/** Given `around`, sorted line numbers, it is blind to what functions declare inside them unless they hold one. */
export async function parseSource(
  path: string,
  text: string,
  { around = "all", parses }: { around?: "all" | readonly number[]; parses?: Parses } = {},
): Promise<Source> {
  const source = plainSource(path, text);
  if (!source.language || text.length > MAX_PARSED_CHARS) return skimSource(path, text);
  const key = digest(path, text, around);
  const structure = parses?.get(key) ?? recent.get(key) ?? (await outlineOf(source, source.language, around));
  if (!structure) return skimSource(path, text);
  recent.set(key, structure, { size: text.length + 1 });
  parses?.use(key, structure);
  return { ...source, ...structure };
}

async function outlineOf(
  { text, lines, lineOffsets }: Source,
  language: Language,
  around: "all" | readonly number[],
): Promise<Structure | undefined> {
  const braces = !language.indented;
  const bodies = around === "all" ? [] : functionBodies(lines, braces, around);
  const outline = await structureOf(text, language, rangesOutside(bodies, lineOffsets, text.length));
  if (!outline) return undefined;
  // With no brace to end it, a function seems to stop at its header.
  const ends = new Map(braces ? [] : bodies.map(({ startLine, endLine }) => [startLine - 1, endLine]));
  const definitions = outline.definitions.map((item) => ({
    ...item,
    endLine: ends.get(item.endLine) ?? item.endLine,
  }));
  const inBodies = bodies
    .map(({ startLine, endLine }) => ({ start: lineOffsets[startLine - 1] ?? 0, end: lineOffsets[endLine] }))
    .filter(({ start }) => countUpTo(outline.prose, start) % 2 === 0)
    .flatMap(({ start, end }) => guessProse(text, start, end));
  return {
    ...outline,
    definitions,
    prose: Array.from(Uint32Array.from(outline.prose.concat(inBodies)).sort()),
  };
}
