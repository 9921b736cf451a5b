import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { ifMissing } from "../missing-file.ts";
import { parseVersioned } from "../versioned.ts";
import { localFolders } from "./local-folders.ts";
import type { Environment } from "./parse.ts";

const SettingsFile = z.object({ version: z.literal(1), settings: z.record(z.string(), z.string()) });

/** The saved settings, each overridden by the environment's. */
export async function localEnvironment(environment: Environment): Promise<Environment> {
  const set = Object.entries(environment).filter(([, value]) => value);
  return { ...(await readSaved(pathOf(environment))), ...Object.fromEntries(set) };
}

/** Keeps the other saved settings; `undefined` removes one. Returns the file's path. */
export async function saveLocalSettings(environment: Environment, changes: Environment): Promise<string> {
  const path = pathOf(environment);
  const settings = { ...(await readSaved(path)), ...changes };
  await mkdir(localFolders(environment).data, { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, `${JSON.stringify({ version: 1, settings }, null, 2)}\n`, { mode: 0o600 });
  return path;
}

function pathOf(environment: Environment): string {
  return join(localFolders(environment).data, "settings.json");
}

async function readSaved(path: string): Promise<Environment> {
  const text = await readFile(path, "utf8").catch(ifMissing);
  return text === undefined ? {} : parseVersioned(SettingsFile, text, path).settings;
}
