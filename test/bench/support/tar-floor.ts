import { gunzipSync } from "node:zlib";

/** The least that any reader of an archive must do: one gunzip and a walk over the headers. */
export function tarFiles(archive: Uint8Array): Buffer[] {
  const tar = gunzipSync(archive, { chunkSize: 1 << 20 });
  const files: Buffer[] = [];
  for (let at = 0; tar[at]; ) {
    const size = Number.parseInt(tar.toString("latin1", at + 124, at + 135), 8);
    files.push(tar.subarray(at + 512, at + 512 + size));
    at += 512 + Math.ceil(size / 512) * 512;
  }
  return files;
}
