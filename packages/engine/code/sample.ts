import type { ChangedFile, DiffLine } from "../change/change.ts";
import { count } from "../text/count.ts";
import { memoized } from "../text/memoized.ts";

const TABLE = /\.(csv|tsv|psv|dat|log)$/i;
const DATA = /\.(json|jsonl|ndjson|geojson|sql|xml|ya?ml|txt|svg)$/i;
const BULK_LINES = 300;
const EXAMPLES = 3;
/** A field with no more values than this holds a choice, such as a role, and each value is shown. */
const CHOICES = 8;
/** A sample must leave out most lines. Otherwise the file is no bulk data, and is read whole. */
const LARGEST_SAMPLE = 0.25;

/** In a table, any field. Elsewhere a string that is no key, a number, or the text of an element. */
const VALUES = {
  table: /"(?:[^"]|"")*"|[^,;\t|"]+/g,
  other: /"(?:[^"\\]|\\.)*"(\s*:)?|'(?:[^']|'')*'|(?<![\w.])-?\d[\d.]*|(?<=>)[^<>]+(?=<)/g,
};

/** What sets a value apart from its column's usual ones: its kind, a sign or formula in front, markup, or length. */
function kindOf(value: string): string {
  const bare = value.replace(/^\s*["']?|["']?\s*$/g, "");
  if (/^-?[\d.]+$/.test(bare)) return bare.startsWith("-") ? "-0" : "0";
  const marks = new Set(bare.match(/^[=+@-]|[<>{}$`;\\]/g));
  return `${bare && "a"}${[...marks].sort().join("")}${bare.length > 300 ? "+" : ""}`;
}

function examplesOf(rows: readonly DiffLine[], pattern: RegExp): Set<DiffLine> | undefined {
  const shapes = new Map<string, { examples: DiffLine[]; fields: (Map<string, DiffLine> | "free")[] }>();
  for (const row of rows) {
    const values: string[] = [];
    const skeleton = row.text.replace(pattern, (value, isKey) => {
      if (typeof isKey === "string") return value;
      values.push(value);
      return kindOf(value);
    });
    const key = row.kind + skeleton;
    const shape = shapes.get(key) ?? { examples: [], fields: [] };
    if (shapes.set(key, shape).size > rows.length * LARGEST_SAMPLE) return undefined;
    if (shape.examples.length < EXAMPLES) shape.examples.push(row);
    for (const [index, value] of values.entries()) {
      const seen = shape.fields[index] ?? new Map<string, DiffLine>();
      if (seen !== "free" && !seen.has(value))
        shape.fields[index] = seen.set(value, row).size > CHOICES ? "free" : seen;
    }
  }
  return new Set(
    [...shapes.values()].flatMap(({ examples, fields }) => [
      ...examples,
      ...fields.flatMap((seen) => (seen === "free" ? [] : [...seen.values()])),
    ]),
  );
}

/** For bulk data, a few examples of each shape of changed line, so that the odd line out is still seen. */
export const sampleOf = memoized((file: ChangedFile): { rows: DiffLine[]; note: string } | false => {
  const { path, hunks, additions, deletions } = file;
  if (additions + deletions < BULK_LINES || !(TABLE.test(path) || DATA.test(path))) return false;
  const changed = hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context"));
  const examples = examplesOf(changed, TABLE.test(path) ? VALUES.table : VALUES.other);
  if (!examples || examples.size > changed.length * LARGEST_SAMPLE) return false;
  const note = `bulk data: ${examples.size} of ${count(changed.length, "changed line")} are shown, with examples of each shape`;
  return { rows: changed.filter((row) => examples.has(row)), note };
}, new WeakMap());

export function isData(file: ChangedFile): boolean {
  return TABLE.test(file.path) || sampleOf(file) !== false;
}
