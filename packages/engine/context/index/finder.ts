import { eachHolder } from "./identifier-index.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Entry, Stack } from "./stack.ts";

/** Answers are in the order of `paths`, so that none depends on how the commit is split into segments. */
export function finderOf(
  { segments }: Stack,
  files: ReadonlyMap<string, Entry>,
): Pick<Snapshot, "paths" | "filesWith" | "countWith"> {
  const paths = [...files.keys()].sort();
  // For each of a segment's files, its place in `paths`, or -1 where it is replaced or denied.
  const places = new Map(
    segments.map((segment) => [segment, new Int32Array(segment.table.sizes.length).fill(-1)]),
  );
  paths.forEach((path, place) => {
    const entry = files.get(path);
    const placeOf = entry && places.get(entry.segment);
    if (placeOf) placeOf[entry.file] = place;
  });

  const found = new Int32Array(paths.length);
  function find(identifier: string): Int32Array {
    let count = 0;
    for (const [{ table }, placeOf] of places) {
      eachHolder(table.identifiers, identifier, (file) => {
        const place = placeOf[file] ?? -1;
        if (place >= 0) found[count++] = place;
      });
    }
    return found.subarray(0, count);
  }

  const counts = new Map<string, number>();
  return {
    paths,
    filesWith: (identifier) => Array.from(find(identifier).sort(), (place) => paths[place] ?? ""),
    countWith(identifier) {
      const count = counts.get(identifier) ?? find(identifier).length;
      counts.set(identifier, count);
      return count;
    },
  };
}
