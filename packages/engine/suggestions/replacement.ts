import { hasMask } from "../redaction/secrets.ts";
import { splitLines } from "../text/lines.ts";
import { indentations, indentOf, isBlank } from "./indentation.ts";
import { syntaxGuard } from "./syntax.ts";

interface Suggestion {
  path: string;
  /** The file's whole new side, unmasked. */
  lines: readonly string[];
  line: number;
  endLine: number;
  /** The model's code for the lines from `line` to `endLine`. */
  replacement: string;
}

const FENCE = /```|^\s*~~~/m;

/** Stands for bytes that are not UTF-8. A forge that commits a suggestion writes the whole file again as UTF-8. */
const UNDECODED = "\ufffd";

/** The code to offer for one click, or nothing if committing it would change nothing or might harm the file. */
export async function safeReplacement(suggestion: Suggestion): Promise<string | undefined> {
  const { path, lines, line, endLine, replacement } = suggestion;
  if (line < 1 || endLine < line || endLine > lines.length) return;
  if (isBlank(replacement) || hasMask(replacement) || FENCE.test(replacement)) return;
  if (replacement.includes(UNDECODED) || lines.some((text) => text.includes(UNDECODED))) return;

  const above = lines.slice(0, line - 1);
  const original = lines.slice(line - 1, endLine);
  const below = lines.slice(endLine);
  const proposed = splitLines(replacement.replace(/\r\n?/g, "\n"));
  const keepsSyntax = await syntaxGuard(path, above, original, below);
  const possible = indentations(path, lines, original, proposed);
  const parses = await Promise.all(possible.map(({ code }) => keepsSyntax(code)));
  const readings = possible.filter((_, index) => parses[index]);
  const { code } = (readings.length === 1 ? readings[0] : readings.find(({ evident }) => evident)) ?? {};
  if (!code || bare(code) === bare(original)) return;
  return doublesNeighbour(above, original, below, code) ? undefined : code.join("\n");
}

const bare = (lines: readonly string[]) => lines.map((text) => text.trimEnd()).join("\n");

const written = (lines: readonly string[]) => lines.filter((text) => !isBlank(text));

const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(text) && text.trim() !== "end";

/** Models often send the lines around the quoted ones too, which the click would then write a second time. */
function doublesNeighbour(...parts: [above: string[], original: string[], below: string[], code: string[]]) {
  const [above = [], original = [], below = [], code = []] = parts.map(written);
  const copies = (lines: string[], neighbour = "") =>
    hasWords(neighbour) ? lines.filter((text) => text.trimEnd() === neighbour.trimEnd()).length : 0;
  return (
    overlap(above, code) > overlap(above, original) ||
    overlap(code, below) > overlap(original, below) ||
    [above.at(-1), below[0]].some((neighbour) => copies(code, neighbour) > copies(original, neighbour))
  );
}

/** How many of the lines that end `first` also begin `second`. */
function overlap(first: string[], second: string[]): number {
  // A closing bracket at another depth closes another block.
  const same = (a: string, b = "") => a.trim() === b.trim() && (hasWords(a) || indentOf(a) === indentOf(b));
  let length = Math.min(first.length, second.length);
  while (length > 0 && !first.slice(-length).every((text, index) => same(text, second[index]))) length--;
  return length;
}
