import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { ifMissing } from "../missing-file.ts";
import { parseVersioned } from "../versioned.ts";
import { Held } from "./fifo.ts";
import { lockFolder } from "./folder-lock.ts";
import { journal, replay } from "./journal.ts";
import { type LocalQueue, localQueue } from "./local.ts";
import type { QueueAdmin } from "./queue.ts";

const DeadLetter = Held.extend({ version: z.literal(1) });
const JOURNAL = "journal.jsonl";

export interface DiskQueue extends LocalQueue {
  close(): Promise<void>;
}

export function queueFolder(dataFolder: string, name: "review" | "publish"): string {
  return join(dataFolder, "queues", name);
}

/** Only one process has a folder open. Others hand dead letters back by moving them from `dead` to `redriven`. */
export async function openDiskQueue(folder: string, now: () => number = Date.now): Promise<DiskQueue> {
  for (const name of ["dead", "redriven"]) await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(folder);
  const fifo = await replay(join(folder, JOURNAL)).catch(async (error: unknown) => {
    await unlock();
    throw error;
  });
  const { append, close } = journal(join(folder, JOURNAL), fifo);
  let buried = 0;
  const bury = (message: Held) => {
    const name = `${now()}-${String(buried++).padStart(9, "0")}-${message.id}.json`;
    return writeFileAtomic(join(folder, "dead", name), JSON.stringify({ version: 1, ...message }));
  };
  const queue = localQueue(fifo, { append, bury }, now);
  await append([]);

  return {
    ...queue,
    async receive(limit) {
      for (const name of await lettersIn(folder, "redriven")) {
        const path = join(folder, "redriven", name);
        const { id, group, body } = parseVersioned(DeadLetter, await readFile(path, "utf8"), path);
        await queue.send({ group, body, deduplicationId: `redrive-${id}` });
        await rm(path);
      }
      return queue.receive(limit);
    },
    close: () => close().finally(unlock),
  };
}

export function diskQueueAdmin(folder: string): QueueAdmin {
  return {
    async depth() {
      const pending =
        (await lettersIn(folder, "redriven")).length + (await replay(join(folder, JOURNAL))).size;
      return { pending, dead: (await lettersIn(folder, "dead")).length };
    },
    async redrive() {
      const names = await lettersIn(folder, "dead");
      for (const name of names) await rename(join(folder, "dead", name), join(folder, "redriven", name));
      return names.length;
    },
  };
}

async function lettersIn(folder: string, name: "dead" | "redriven"): Promise<string[]> {
  const names = (await readdir(join(folder, name)).catch(ifMissing)) ?? [];
  return names.filter((file) => file.endsWith(".json")).sort();
}
