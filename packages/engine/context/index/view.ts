import { RetryableError } from "../../errors.ts";
import { decodeText } from "../../text/lines.ts";
import { lookUp } from "./identifier-index.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Source } from "./source.ts";
import { absentPaths, blobIdOf, type Entry, entriesOf, readEntries, type Stack } from "./stack.ts";

/** `rebuild` is called, once, if a read meets a damaged pack. */
export function viewOf(source: Source, stack: Stack, rebuild: () => Promise<Stack>): Snapshot {
  const files = visibleFiles(source, stack);
  const layers = stack.segments.map((segment) => ({
    segment,
    shown: new Uint8Array(segment.table.sizes.length),
  }));
  for (const { segment, shown } of layers) {
    for (const entry of files.values()) if (entry.segment === segment) shown[entry.file] = 1;
  }
  const holders = (identifier: string) =>
    layers.map(({ segment: { table }, shown }) => ({
      table,
      found: lookUp(table.identifiers, identifier).filter((file) => shown[file]),
    }));

  let rebuilt: Promise<Map<string, Entry>> | undefined;
  const readBytes = async (paths: readonly string[]) => {
    const from = (entries: Map<string, Entry>) =>
      readEntries(paths.flatMap((path) => entries.get(path) ?? []));
    const cached = rebuilt ? undefined : await from(files);
    if (cached) return cached;
    rebuilt ??= rebuild().then((fresh) => visibleFiles(source, fresh));
    return from(await rebuilt);
  };

  const texts = new Map<string, string>();
  const notes = notesOn(source, stack);
  return {
    paths: [...files.keys()].sort(),
    has: (path) => files.has(path),
    blobOf(path) {
      const entry = files.get(path);
      return entry && blobIdOf(entry);
    },
    sizeOf(path) {
      const entry = files.get(path);
      return entry?.segment.table.sizes[entry.file] ?? 0;
    },
    filesWith: (identifier) =>
      holders(identifier)
        .flatMap(({ table, found }) => found.map((file) => table.paths[file] ?? ""))
        .sort(),
    countWith: (identifier) => holders(identifier).reduce((sum, { found }) => sum + found.length, 0),
    async read(paths) {
      const contents = await readBytes(paths.filter((path) => files.has(path) && !texts.has(path)));
      if (!contents) throw new RetryableError("The repository index was damaged again after it was rebuilt.");
      for (const [path, bytes] of contents) texts.set(path, decodeText(bytes));
      return new Map(paths.filter((path) => texts.has(path)).map((path) => [path, texts.get(path) ?? ""]));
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
    ...(omitted > 0
      ? [`Context is narrowed: ${omitted} of the repository's files are past the index's limit (${limit}).`]
      : []),
    ...(missing > 0 ? [`Context lacks ${missing} of the repository's files, which could not be read.`] : []),
  ];
}
