import { text } from "node:stream/consumers";
import { PermanentError } from "@riffle/engine/errors";

/** From a pipe, or typed unseen at a terminal. No flag takes a token, since command lines are public. */
export async function readToken(message: string): Promise<string> {
  const typed = process.stdin.isTTY
    ? await (await import("@inquirer/password")).default({ message })
    : await text(process.stdin);
  const token = typed.trim();
  if (!/^[\x21-\x7e]+$/.test(token))
    throw new PermanentError(`${message}: expected one token on standard input.`);
  return token;
}
