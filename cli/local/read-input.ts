import { readFile } from "node:fs/promises";
import { messageOf, PermanentError } from "@riffle/engine/errors";

export function readInput(file: string): Promise<Uint8Array> {
  return readFile(file).catch((error: unknown) => {
    throw new PermanentError(`cannot read ${file}: ${messageOf(error).replace(/^\w+: |, .*/gs, "")}`);
  });
}
