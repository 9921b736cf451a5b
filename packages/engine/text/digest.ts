import { createHash } from "node:crypto";

/** SHA-256, in hex, of the values' JSON. */
export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex");
}
