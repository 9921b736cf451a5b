import { messageOf, PermanentError } from "@riffle/engine/errors";
import * as z from "zod";

/** Turns a syntax or schema error into one line that says where it is. */
export function parseAt<T>(where: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new PermanentError(`${where}: ${problem.replace(/\s*\n\s*/g, " ")}`);
  }
}
