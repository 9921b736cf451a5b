import { readFile } from "node:fs/promises";
import { decodeText, splitLines } from "@riffle/engine/text/lines";
import { parseAt } from "./parse-at.ts";

/** Blank lines are passed over, and an error names its line. */
export async function readJsonLines<T>(file: string, parse: (line: string) => T): Promise<T[]> {
  return splitLines(decodeText(await readFile(file))).flatMap((line, index) =>
    line.trim() ? [parseAt(`${file}:${index + 1}`, () => parse(line))] : [],
  );
}
