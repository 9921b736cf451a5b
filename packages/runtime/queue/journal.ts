import { type FileHandle, open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { ifMissing } from "../missing-file.ts";
import { parseJson, parseShape, parseVersioned } from "../versioned.ts";
import { Fifo, Step } from "./fifo.ts";

const Header = z.object({ version: z.literal(1) });
const MIN_STEPS_BEFORE_REWRITE = 50_000;

export async function replay(path: string): Promise<Fifo> {
  const text = (await readFile(path, "utf8").catch(ifMissing)) ?? "";
  // What follows the last line break is a write that a crash cut short, and was never confirmed.
  const [header, ...lines] = text.split("\n").slice(0, -1);
  if (header !== undefined) parseVersioned(Header, header, path);
  const fifo = new Fifo();
  for (const [index, line] of lines.entries()) {
    const name = `Line ${index + 2} of ${path}`;
    fifo.apply(parseShape(Step, parseJson(line, name), name));
  }
  return fifo;
}

/** Keeps `fifo` on disk, one step a line. Steps that arrive during a flush share the next one. */
export function journal(path: string, fifo: Fifo) {
  let file: FileHandle | undefined;
  let room = 0;
  let waiting: Step[] = [];
  let next: Promise<void> | undefined;
  let last: Promise<void> = Promise.resolve();

  async function flush(): Promise<void> {
    const steps = waiting;
    waiting = [];
    next = undefined;
    // After a failed write the file's end is unknown, so the next flush starts a new file.
    const left = room - steps.length;
    room = 0;
    if (!file || left <= 0) return rewrite();
    if (steps.length > 0) {
      await file.appendFile(toLines(steps));
      await file.datasync();
    }
    room = left;
  }

  async function rewrite(): Promise<void> {
    const steps = fifo.steps();
    await writeFileAtomic(path, toLines([{ version: 1 }, ...steps]), { mode: 0o600 });
    await syncFolder(dirname(path));
    await file?.close();
    file = await open(path, "a");
    room = Math.max(MIN_STEPS_BEFORE_REWRITE, steps.length);
  }

  return {
    /** The steps must already be applied to `fifo`. */
    append(steps: Step[]): Promise<void> {
      waiting.push(...steps);
      next ??= last.then(flush, flush);
      last = next;
      return next;
    },
    close: () => last.finally(() => file?.close()),
  };
}

function toLines(values: readonly object[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
