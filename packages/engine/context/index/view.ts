import { RetryableError } from "../../errors.ts";
import { decodeText } from "../../text/lines.ts";
import { eachHolder } from "./identifier-index.ts";
import { type Snapshot, UNFINISHED_INDEX } from "./snapshot.ts";
import type { Source } from "./source.ts";
import { absentPaths, blobIdOf, type Entry, entriesOf, readEntries, type Stack } from "./stack.ts";

/** `rebuild` is called, once, if a read meets a damaged pack. */
export function viewOf(source: Source, stack: Stack, rebuild: () => Promise<Stack>): Snapshot {
  const files = visibleFiles(source, stack);

  let rebuilt: Promise<Map<string, Entry>> | undefined;
  const readBytes = async (wanted: readonly string[]) => {
    const from = (entries: Map<string, Entry>) =>
      readEntries(wanted.flatMap((path) => entries.get(path) ?? []));
    const cached = rebuilt ? undefined : await from(files);
    if (cached) return cached;
    rebuilt ??= rebuild().then((fresh) => visibleFiles(source, fresh));
    return from(await rebuilt);
  };

  const texts = new Map<string, string>();
  const notes = notesOn(source, stack);
  return {
    ...finderOf(stack, files),
    has: (path) => files.has(path),
    blobOf(path) {
      const entry = files.get(path);
      return entry && blobIdOf(entry);
    },
    sizeOf(path) {
      const entry = files.get(path);
      return entry?.segment.table.sizes[entry.file] ?? 0;
    },
    async read(wanted) {
      const contents = await readBytes(wanted.filter((path) => files.has(path) && !texts.has(path)));
      if (!contents) throw new RetryableError("The repository index was damaged again after it was rebuilt.");
      for (const [path, bytes] of contents) texts.set(path, decodeText(bytes));
      return new Map(wanted.filter((path) => texts.has(path)).map((path) => [path, texts.get(path) ?? ""]));
    },
    complete: notes.length === 0,
    notes,
  };
}

/** The deny list is applied on every opening: a segment may be older than it. */
function visibleFiles(source: Source, stack: Stack): Map<string, Entry> {
  const entries = entriesOf(stack.segments);
  for (const [path, { absence }] of entries) if (absence || source.isDenied(path)) entries.delete(path);
  return entries;
}

function notesOn({ limits }: Source, { segments }: Stack): string[] {
  const omitted = absentPaths(segments, "omitted").length;
  const missing = absentPaths(segments, "missing").length;
  const limit = `${limits.files} files or ${Math.ceil(limits.bytes / 2 ** 20)} MiB of text, ${limits.hiddenFiles} files outside the archive`;
  return [
    ...(segments[0]?.ref.unfinished ? [UNFINISHED_INDEX] : []),
    ...(omitted > 0
      ? [`Context is narrowed: ${omitted} of the repository's files are past the index's limit (${limit}).`]
      : []),
    ...(missing > 0 ? [`Context lacks ${missing} of the repository's files, which could not be read.`] : []),
  ];
}

/** Answers are in the order of `paths`, so that none depends on how the commit is split into segments. */
function finderOf(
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
