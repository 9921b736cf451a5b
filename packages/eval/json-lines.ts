import { readFile } from "node:fs/promises";
import { decodeText, splitLines } from "@riffle/engine/text/lines";
import { parseAt } from "./parse-at.ts";

/** Blank lines are passed over, and an error names its line. */
export async function readJsonLines<T>(
  file: string,
  parse: (line: string, where: string) => T,
): Promise<T[]> {
  return splitLines(decodeText(await readFile(file))).flatMap((line, index) => {
    const where = `${file}:${index + 1}`;
    return line.trim() ? [parseAt(where, () => parse(line, where))] : [];
  });
}
