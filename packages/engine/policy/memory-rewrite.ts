import { randomUUID } from "node:crypto";
import { applyEdits, format, modify, parse } from "jsonc-parser";
import * as z from "zod";
import type { MemoryEntry } from "./memory.ts";
import { toEntry } from "./memory-file.ts";

const Written = z.object({ entries: z.array(z.unknown()) }).catch({ entries: [] });
const NEW_FILE = '{\n  "version": "1",\n  "entries": []\n}\n';

/** Writes entries into a valid memory file by id. Its comments, and every line that is not touched, stay as they are. */
export function rewriteMemory(original: string, entries: readonly MemoryEntry[]): string {
  const tree: unknown = parse(original);
  let text = tree === undefined ? `${original.trim()}\n${NEW_FILE}`.trimStart() : original;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  const set = (path: (string | number)[], value: unknown) => {
    text = applyEdits(text, modify(text, path, value, { formattingOptions }));
  };

  const written = Written.parse(tree).entries.map(toEntry);
  const places = new Map(written.map((entry, index) => [entry?.id, index]));
  for (const entry of entries) {
    const index = places.get(entry.id);
    if (index === undefined) continue;
    for (const key of Object.keys({ ...written[index], ...entry })) {
      if (JSON.stringify(entry[key]) !== JSON.stringify(written[index]?.[key]))
        set(["entries", index, key], entry[key]);
    }
  }

  const added = entries.filter(({ id }) => !places.has(id)).map((entry) => JSON.stringify(entry));
  if (added.length === 0) return text;
  // Each edit parses the whole file, so all new entries go in at one placeholder.
  const placeholder = randomUUID();
  if (written.length > 0) set(["entries", -1], placeholder);
  else set(["entries"], [placeholder]);
  const range = { offset: text.indexOf(placeholder) - 1, length: added.join().length };
  text = text.replace(`"${placeholder}"`, () => added.join());
  return applyEdits(text, format(text, range, formattingOptions));
}
