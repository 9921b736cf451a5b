import { lstatSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { ifMissing } from "@riffle/runtime/missing-file";

export function readInput(file: string): Promise<Uint8Array> {
  return readFile(file).catch((error: unknown) => {
    throw new PermanentError(`cannot read ${file}: ${messageOf(error).replace(/^\w+: |, .*/gs, "")}`);
  });
}

/** A repository's symbolic link could lead a write anywhere. */
export function refuseLinks(root: string, path: string): void {
  for (let part = path; part !== "."; part = dirname(part)) {
    if (lstatSync(join(root, part), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new PermanentError(
        `${part} is a symbolic link: replace it by a ${part === path ? "file" : "folder"}`,
      );
    }
  }
}

export function isPresent(root: string, path: string): boolean {
  return lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Never overwrites. */
export function createFile(root: string, path: string, text: string, say = console.log): void {
  refuseLinks(root, path);
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { flag: "wx" });
  say(`Wrote ${path}`);
}

/** For files that quote code, which only their owner may read. */
export async function writePrivate(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, text, { mode: 0o600 });
}

export function refuseFolder(option: string, file: string | undefined): void {
  if (file && statSync(file, { throwIfNoEntry: false })?.isDirectory())
    throw new PermanentError(`${file} is a folder: give ${option} a file's name`);
}

/** A wrong path must neither replace other work nor show only once the run is paid for. */
export async function refuseOverwrite(option: string, file: string | undefined, ours: RegExp): Promise<void> {
  refuseFolder(option, file);
  const text = file && (await readFile(file, "utf8").catch(ifMissing));
  if (text?.trim() && !ours.test(text))
    throw new PermanentError(`${file} holds something else, and ${option} would replace it`);
}
