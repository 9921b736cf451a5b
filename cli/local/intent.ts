import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type IntentDocument, intentPath } from "@riffle/engine/intent/document";
import { type RecordSlot, readRecord, updateRecord } from "@riffle/runtime/records/record";
import { prefixOf } from "@riffle/runtime/store/keys";
import * as z from "zod";
import { refuseLinks } from "./files.ts";
import type { LocalData } from "./workspace.ts";

const IntentSwitch = z.object({ version: z.literal(1), enabled: z.boolean() });

/** Kept with the user's data, so that no file of a repository can opt that repository in. */
function slotOf({ repo }: LocalData): RecordSlot<z.infer<typeof IntentSwitch>> {
  return {
    key: `${prefixOf("state", repo)}intent.json`,
    schema: IntentSwitch,
    initial: { version: 1, enabled: false },
  };
}

export async function isIntentEnabled(data: LocalData): Promise<boolean> {
  return (await readRecord(data.store, slotOf(data))).enabled;
}

export async function setIntentEnabled(data: LocalData, enabled: boolean): Promise<void> {
  await updateRecord(data.store, slotOf(data), (current) => ({ ...current, enabled }));
}

/** Returns the path in the repository. */
export async function writeIntent(root: string, document: IntentDocument): Promise<string> {
  const path = intentPath(document.branch);
  refuseLinks(root, path);
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), `${JSON.stringify(document, null, 2)}\n`);
  return path;
}
