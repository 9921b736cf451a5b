import { createHash } from "node:crypto";

/** Git's id for these contents, in the object format of `like`, another id from the same repository. */
export function blobId(bytes: Uint8Array, like: string): string {
  const algorithm = /^[0-9a-f]{64}$/.test(like) ? "sha256" : "sha1";
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
