import { isUtf8 } from "node:buffer";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { MEMORY_PATH, type MemoryEntry } from "@riffle/engine/policy/memory";
import { parseMemoryFile } from "@riffle/engine/policy/memory-file";
import { rewriteMemory } from "@riffle/engine/policy/memory-rewrite";
import { decodeText } from "@riffle/engine/text/lines";
import { ifMissing } from "@riffle/runtime/missing-file";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { refuseLinks } from "../local/files.ts";
import { checkPolicy } from "../policy/folder-policy.ts";

const RIVER_PATH = ".river/memory/index.json";
const WAIT_FOR_LOCK = { retries: 300, minTimeout: 10, maxTimeout: 100, randomize: true };

async function read(root: string, path: string) {
  refuseLinks(root, path);
  const bytes = await readFile(join(root, path)).catch(ifMissing);
  if (!bytes) return undefined;
  // Writing back what was read in the wrong encoding would lose text.
  if (!isUtf8(bytes)) throw new PermanentError(`${path} is not UTF-8. Save it as UTF-8.`);
  const text = decodeText(bytes);
  const parsed = parseMemoryFile(path, text);
  checkPolicy(parsed);
  return { ...parsed, text };
}

/** A review reads River Review's file only while ours is absent, so ours starts from its entries. */
export async function readMemoryFile(root: string): Promise<NonNullable<Awaited<ReturnType<typeof read>>>> {
  return (
    (await read(root, MEMORY_PATH)) ?? {
      entries: [],
      problems: [],
      ...(await read(root, RIVER_PATH)),
      text: "",
    }
  );
}

/** `change` may run twice. When it throws, or the file has errors, nothing is written. */
export async function updateMemoryFile(
  root: string,
  change: (entries: MemoryEntry[]) => MemoryEntry[],
): Promise<void> {
  const path = join(root, MEMORY_PATH);
  if (change((await readMemoryFile(root)).entries).length === 0) return;
  await mkdir(dirname(path), { recursive: true });
  const unlock = await lock(path, { realpath: false, retries: WAIT_FOR_LOCK });
  try {
    const { text, entries } = await readMemoryFile(root);
    const next = rewriteMemory(text, change(entries));
    if (next !== text) await writeFileAtomic(path, next);
  } finally {
    await unlock();
  }
}
