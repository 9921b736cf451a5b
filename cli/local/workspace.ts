import { join } from "node:path";
import type { Cache } from "@riffle/engine/ports/cache";
import { digest } from "@riffle/engine/text/digest";
import { type Checkout, openCheckout } from "@riffle/platforms/git/checkout";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { prefixOf, type RepositoryId } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import { isOwnFile } from "./own-file.ts";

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
  const checkout = await openCheckout(path, snapshots, (file) => isOwnFile(file, Object.values(folders)));
  return { checkout, ...localData(checkout.root) };
}
