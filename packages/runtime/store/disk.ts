import { createHash } from "node:crypto";
import { mkdir, open, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { inTurn } from "../in-turn.ts";
import { errorCode, ifMissing } from "../missing-file.ts";
import type { ListedObject, Store } from "./store.ts";

/** write-file-atomic's temporary files end in a dot and digits, so no key may. */
const TEMPORARY = /\.\d+$/;
const KEY = /^([\w-][\w.-]*\/)*([\w-][\w.-]*)?$/;

/** One file a key, readable by its owner alone. Several processes may share the folders. */
export function diskStore(folders: { data: string; cache: string }): Store {
  const turn = inTurn();
  const rootOf = (key: string) => (key.startsWith("cache/") ? folders.cache : folders.data);
  const pathOf = (key: string) => {
    if (!key || !KEY.test(key) || TEMPORARY.test(key)) throw new PermanentError(`"${key}" is no valid key.`);
    return join(rootOf(key), key);
  };
  const prepare = async (key: string) => {
    await mkdir(dirname(pathOf(key)), { recursive: true, mode: 0o700 });
    return pathOf(key);
  };
  const write = (key: string, path: string, bytes: Uint8Array) =>
    writeFileAtomic(path, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
      mode: 0o600,
      fsync: !key.startsWith("cache/"),
    });

  const store: Store = {
    async get(key) {
      const bytes = await readFile(pathOf(key)).catch(ifMissing);
      if (!bytes) return undefined;
      return {
        bytes,
        get etag() {
          return createHash("sha256").update(bytes).digest("hex");
        },
      };
    },
    async getRange(key, { offset, length }) {
      const file = await open(pathOf(key)).catch(ifMissing);
      if (!file) return undefined;
      try {
        const available = Math.max(0, Math.min(length, (await file.stat()).size - offset));
        const { buffer, bytesRead } = await file.read(Buffer.alloc(available), 0, available, offset);
        return buffer.subarray(0, bytesRead);
      } finally {
        await file.close();
      }
    },
    put: async (key, bytes) => write(key, await prepare(key), bytes),
    putIf: (key, bytes, etag) =>
      turn(key, async () => {
        const path = await prepare(key);
        // A lock that another process holds is a conflict, like S3's 409.
        const unlock = await lock(path, { realpath: false }).catch((error: unknown) => {
          if (errorCode(error) !== "ELOCKED") throw error;
        });
        if (!unlock) return false;
        try {
          if ((await store.get(key))?.etag !== etag) return false;
          await write(key, path, bytes);
          return true;
        } finally {
          await unlock();
        }
      }),
    async list(prefix) {
      const entries = await readdir(pathOf(prefix), { recursive: true, withFileTypes: true }).catch(
        ifMissing,
      );
      const objects: ListedObject[] = [];
      for (const entry of entries ?? []) {
        if (!entry.isFile() || TEMPORARY.test(entry.name)) continue;
        const path = join(entry.parentPath, entry.name);
        const modifiedAt = (await stat(path).catch(ifMissing))?.mtimeMs;
        const key = relative(rootOf(prefix), path).replaceAll(sep, "/");
        if (modifiedAt !== undefined) objects.push({ key, modifiedAt });
      }
      return objects.sort((a, b) => (a.key < b.key ? -1 : 1));
    },
    delete: async (key) => rm(pathOf(key), { force: true }),
    async erase(prefix) {
      const { length } = await store.list(prefix);
      await rm(pathOf(prefix), { recursive: true, force: true });
      return length;
    },
  };
  return store;
}
