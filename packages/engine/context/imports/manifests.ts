import { parse } from "jsonc-parser";
import type * as z from "zod";
import { memoized } from "../../text/memoized.ts";
import { fileNameOf, folderOf, isBelow } from "../../text/paths.ts";
import { IDENTIFIER } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { filesNamed } from "./folders.ts";
import { nearestFirst, neighbourhoodOf } from "./proximity.ts";

const MAX_MANIFESTS = 40;

/** Makes a reader of one kind of JSON file. A file of another shape counts as absent, as the build would fail. */
export function manifestReader<T>(schema: z.ZodType<T>) {
  const readerOf = memoized(
    (sources: Sources) =>
      memoized(async (path: string) => schema.safeParse(parse((await sources.text(path)) ?? "")).data),
    new WeakMap(),
  );
  return async (sources: Sources, path: string | undefined) => (path ? readerOf(sources)(path) : undefined);
}

/** The manifests that may declare a package, found through the index so that a monorepo's are not all read. */
export function manifestsNaming({ snapshot }: Sources, fileName: string, name: string, importer: string) {
  let paths = filesNamed(snapshot, fileName);
  if (paths.length <= MAX_MANIFESTS) return nearestFirst(paths, importer);
  const words = name.match(IDENTIFIER)?.filter((word) => word.length > 2) ?? [];
  for (const word of words.sort((a, b) => snapshot.countWith(a) - snapshot.countWith(b)).slice(0, 2)) {
    const holders = new Set(snapshot.filesWith(word));
    paths = paths.filter((path) => holders.has(path));
  }
  // The others that hold these words most likely depend on the package.
  const isNamedAlike = (path: string) =>
    fileNameOf(folderOf(path))
      .split(/\W/)
      .some((word) => words.includes(word));
  const near = paths.filter(neighbourhoodOf(snapshot, importer));
  const above = paths.filter((path) => isBelow(importer, folderOf(path)));
  return [...new Set([...nearestFirst(paths.filter(isNamedAlike), importer), ...above, ...near])].slice(
    0,
    MAX_MANIFESTS,
  );
}
