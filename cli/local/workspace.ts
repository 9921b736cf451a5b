import { closeSync, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { join, sep } from "node:path";
import { CONFIG_FILES, HOUSE_RULES_FOLDER, POLICY_FOLDERS } from "@riffle/engine/policy/locations";
import type { Cache } from "@riffle/engine/ports/cache";
import { digest } from "@riffle/engine/text/digest";
import { type Checkout, openCheckout } from "@riffle/platforms/git/checkout";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { prefixOf, type RepositoryId } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";

/** What Riffle keeps on this machine about one folder. */
export interface LocalData {
  store: Store;
  repo: RepositoryId;
  cache: Cache;
}

export interface Workspace extends LocalData {
  checkout: Checkout;
}

export function localData(root: string): LocalData {
  const store = diskStore(localFolders(process.env));
  const repo = { forge: "local", id: digest(root).slice(0, 16) };
  return { store, repo, cache: storeCache(store, repo) };
}

export async function openWorkspace(path: string): Promise<Workspace> {
  const folders = localFolders(process.env);
  const snapshots = (root: string) =>
    join(folders.cache, prefixOf("cache", localData(root).repo), "snapshots");
  const checkout = await openCheckout(path, snapshots, {
    isOwn: (file) => isOwnFile(file, Object.values(folders)),
    // A deny list holds whether or not its file is committed.
    readIgnored: [...CONFIG_FILES, ...POLICY_FOLDERS, HOUSE_RULES_FOLDER],
  });
  return { checkout, ...localData(checkout.root) };
}

/** How an artifact and a plan begin. */
const OWN_JSON = /^\{\s*"version": \d+,\s*"runId": "\d{8}-\d{9}-/;

/** Without this, `riffle review > review.json` would change the work that it reviews. */
export function isOwnFile(path: string, dataFolders: readonly string[]): boolean {
  if (dataFolders.some((folder) => path.startsWith(folder + sep))) return true;
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry?.isFile()) return false;
  const isOutput = [1, 2]
    .map((stream) => fstatSync(stream))
    .some(({ dev, ino }) => dev === entry.dev && ino === entry.ino);
  return isOutput || (path.endsWith(".json") && OWN_JSON.test(beginning(path)));
}

function beginning(path: string): string {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(100);
    return bytes.toString("utf8", 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
