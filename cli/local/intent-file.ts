import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { type IntentDocument, intentPath } from "@riffle/engine/intent/document";
import { ifMissing } from "@riffle/runtime/missing-file";

/** Returns the path in the repository. A link on the way could lead out of it, so none is followed. */
export async function writeIntent(root: string, document: IntentDocument): Promise<string> {
  const path = intentPath(document.branch);
  for (let step = path; step !== "."; step = dirname(step)) {
    const entry = await lstat(join(root, step)).catch(ifMissing);
    if (entry?.isSymbolicLink()) throw new PermanentError(`${step} is a symbolic link: remove it.`);
  }
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), `${JSON.stringify(document, null, 2)}\n`);
  return path;
}
