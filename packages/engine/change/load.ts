import type { Repository } from "../ports/repository.ts";
import { decodeText, isBinary, splitLines } from "../text/lines.ts";
import type { Change, ChangeDiff, ChangedFile, FileDiff, Hunk } from "./change.ts";
import { fileType } from "./file-type.ts";
import { diffTexts, linesOf, parseHunks, undoHunks } from "./hunks.ts";

/** They bound the memory and the requests of one review. */
export const CHANGE_LIMITS = { files: 10_000, characters: 64_000_000 };
/** Each may be as large as a file can be, and sizes are not known beforehand. */
const FILES_PER_READ = 32;

const EMPTY = new Uint8Array();

const lengthOf = (lines: readonly string[]) => lines.reduce((sum, line) => sum + line.length + 1, 0);

/** Git also calls UTF-16 binary, and a name proves nothing. Only both together spare reading the file. */
function opaqueKind({ kind, path }: FileDiff): "binary" | "submodule" | undefined {
  return kind === "submodule" || (kind === "binary" && fileType(path) === "binary") ? kind : undefined;
}

/** One NUL makes a working script "binary", and a false byte-order mark makes it gibberish. Neither was read. */
function kindOfBytes(bytes: Uint8Array): "text" | "binary" | "garbled" {
  const head = Buffer.from(bytes.subarray(0, 8000)).toString("latin1");
  if (!isBinary(bytes)) return /^(\xff\xfe|\xfe\xff)[^\0]{8,}$/.test(head) ? "garbled" : "text";
  const filled = head.replaceAll("\0", "");
  const controls = filled.replace(/[\s -\xff]/g, "").length;
  return controls * 100 < filled.length || head.startsWith("#!") ? "garbled" : "binary";
}

function changedFile(
  { path, oldPath, status, kind: reportedAs }: FileDiff,
  kind: ChangedFile["kind"],
  {
    hunks = [],
    oldLines = [],
    newLines = [],
  }: { hunks?: Hunk[]; oldLines?: string[]; newLines?: string[] } = {},
): ChangedFile {
  const [additions, deletions] = [linesOf(hunks, "added").length, linesOf(hunks, "removed").length];
  return { path, oldPath, status, kind, reportedAs, hunks, additions, deletions, oldLines, newLines };
}

function hunksOf(patch: string | undefined): Hunk[] {
  try {
    return parseHunks(patch ?? "");
  } catch {
    // A patch that the source cut short is as good as none.
    return [];
  }
}

/** The file from its patch and its new side alone, which spares reading the old one. */
function fromPatch(diff: FileDiff, after: Uint8Array | undefined): ChangedFile | undefined {
  if (!after) return changedFile(diff, "unreadable");
  const kind = kindOfBytes(after);
  if (kind !== "text") return changedFile(diff, kind);
  const hunks = hunksOf(diff.patch);
  if (hunks.length === 0) return;
  const newLines = splitLines(decodeText(after));
  const oldLines = undoHunks(newLines, hunks);
  return oldLines && changedFile(diff, "text", { hunks, oldLines, newLines });
}

function fromBlobs(
  diff: FileDiff,
  before: Uint8Array | undefined,
  after: Uint8Array | undefined,
): ChangedFile {
  if (!before || !after) return changedFile(diff, "unreadable");
  const wasText = kindOfBytes(before) === "text";
  if (!wasText && diff.status === "removed") return changedFile(diff, "binary");
  const [oldText, newText] = [wasText ? decodeText(before) : "", decodeText(after)];
  return changedFile(diff, "text", {
    hunks: diffTexts(oldText, newText),
    oldLines: splitLines(oldText),
    newLines: splitLines(newText),
  });
}

async function loadFiles(diff: ChangeDiff, repository: Repository): Promise<ChangedFile[]> {
  const read = (commit: string, paths: string[]) =>
    paths.length > 0 ? repository.read(commit, paths) : new Map<string, Uint8Array>();

  const present = diff.files.filter((file) => !opaqueKind(file) && file.status !== "removed");
  const heads = await read(
    diff.head,
    present.map((file) => file.path),
  );
  const after = (file: FileDiff) => (file.status === "removed" ? EMPTY : heads.get(file.path));

  const loaded = diff.files.map((file) => {
    const kind = opaqueKind(file);
    return kind ? changedFile(file, kind) : fromPatch(file, after(file));
  });

  const patchless = diff.files.filter((file, index) => !loaded[index] && file.status !== "added");
  const bases = await read(
    diff.base,
    patchless.map((file) => file.oldPath),
  );
  const before = (file: FileDiff) => (file.status === "added" ? EMPTY : bases.get(file.oldPath));

  return diff.files.map((file, index) => loaded[index] ?? fromBlobs(file, before(file), after(file)));
}

/** Reads both sides of every text file, and rebuilds the patches that the source left out. */
export async function loadChange(
  diff: ChangeDiff,
  repository: Repository,
  limits = CHANGE_LIMITS,
): Promise<Change> {
  // Vendored files must not use up the limits before the change's own are read.
  const isVendored = ({ path }: FileDiff) => Number(fileType(path) === "generated");
  const wanted =
    diff.files.length > FILES_PER_READ
      ? diff.files.toSorted((a, b) => isVendored(a) - isVendored(b))
      : diff.files;
  const files: ChangedFile[] = [];
  let characters = 0;
  const hasRoom = () => files.length < limits.files && characters <= limits.characters;
  while (files.length < diff.files.length && hasRoom()) {
    const batch = wanted.slice(files.length, Math.min(files.length + FILES_PER_READ, limits.files));
    for (const file of await loadFiles({ ...diff, files: batch }, repository)) {
      characters += Math.max(lengthOf(file.oldLines), lengthOf(file.newLines));
      if (hasRoom()) files.push(file);
    }
  }
  const unread = wanted.slice(files.length).map((file) => changedFile(file, opaqueKind(file) ?? "unread"));
  return { ...diff, files: [...files, ...unread] };
}
