import type { ChangedFile } from "../../../change/change.ts";
import { fileType } from "../../../change/file-type.ts";
import type { Snapshot } from "../../../context/index/snapshot.ts";
import { memoized } from "../../../text/memoized.ts";
import { type Catalog, languageOfCatalog, parseCatalog } from "./catalog.ts";

export const isCatalog = (path: string) => languageOfCatalog(path) !== undefined && fileType(path) !== "test";

interface Catalogs {
  /** Of one language, English where there is one: the others translate it and may lag behind. */
  primary: Map<string, Catalog>;
  /** False when one of them could not be parsed. */
  whole: boolean;
}

async function readCatalogs(snapshot: Snapshot): Promise<Catalogs> {
  const all = snapshot.paths.filter(isCatalog);
  const largest = all.toSorted((a, b) => snapshot.sizeOf(b) - snapshot.sizeOf(a))[0] ?? "";
  const language = all.some((path) => languageOfCatalog(path) === "en") ? "en" : languageOfCatalog(largest);
  const texts = await snapshot.read(all.filter((path) => languageOfCatalog(path) === language));
  const primary = new Map<string, Catalog>();
  for (const [path, text] of texts) {
    const catalog = parseCatalog(path, text);
    if (catalog) primary.set(path, catalog);
  }
  return { primary, whole: primary.size === texts.size };
}

export const catalogsOf = memoized(readCatalogs, new WeakMap<Snapshot, Promise<Catalogs>>());

/** A changed catalog as it was. */
export function oldCatalog({ status, oldPath, oldLines }: ChangedFile): Catalog | undefined {
  return status === "added" ? new Map() : parseCatalog(oldPath, oldLines.join("\n"));
}
