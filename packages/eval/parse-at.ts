import { messageOf, PermanentError } from "@riffle/engine/errors";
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
