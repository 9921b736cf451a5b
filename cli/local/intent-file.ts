import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type IntentDocument, intentPath } from "@riffle/engine/intent/document";
import { refuseLinks } from "./refuse-links.ts";

/** Returns the path in the repository. */
export async function writeIntent(root: string, document: IntentDocument): Promise<string> {
  const path = intentPath(document.branch);
  refuseLinks(root, path);
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), `${JSON.stringify(document, null, 2)}\n`);
  return path;
}
