import { isUtf8 } from "node:buffer";
import { type Git, runGit, splitFields } from "./process.ts";

/** Git's NUL-separated output with one character a byte, so that a name can go back to git as it came. */
export async function rawFields(git: Git, args: readonly string[], input?: string): Promise<string[]> {
  return splitFields(await runGit(git, args, input, "latin1"), "\0");
}

export const bytesOf = (raw: string) => Buffer.from(raw, "latin1");

/** File names are bytes. Those that are not UTF-8 are written `%E9`, which keeps two such names apart. */
export function readable(raw: string): string {
  return raw.replace(/[\x80-\xff]+/g, (run) => {
    const bytes = bytesOf(run);
    return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").toUpperCase().replace(/../g, "%$&");
  });
}
