import { readFile } from "node:fs/promises";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { decodeText, splitLines } from "@riffle/engine/text/lines";
import * as z from "zod";

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  const field = z.core.toDotPath(path);
  if (field && message.endsWith("received undefined")) return `${field} is missing`;
  return [field, message.replace(/^Invalid \w+: /, "")].filter(Boolean).join(": ");
}

/** Turns a syntax or schema error into one line that says where it is. */
export function parseAt<T>(where: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    const problem =
      error instanceof z.ZodError
        ? error.issues.map(describeIssue).join("; ")
        : `${error instanceof SyntaxError ? "not valid JSON: " : ""}${messageOf(error)}`;
    throw new PermanentError(`${where}: ${problem.replace(/\s*\n\s*/g, " ")}`);
  }
}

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
