import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { structuredPatch } from "diff";
import { pack } from "tar-stream";
import { readCommit } from "./commits.ts";
import type { Objects } from "./objects.ts";
import { withRenames } from "./renames.ts";
import { type Difference, descendants, differences, editTree, entryOf } from "./trees.ts";

export interface FileDiff extends Difference {
  path: string;
  oldPath: string;
  /** Hunks only. `undefined` when the borrowed clone lacks a blob. */
  patch: string | undefined;
  binary: boolean;
  additions: number;
  deletions: number;
}

export function diffCommits(
  objects: Objects,
  from: string | undefined,
  to: string,
  quick = false,
): FileDiff[] {
  const before = from ? readCommit(objects, from).tree : editTree(objects, undefined, []);
  const after = readCommit(objects, to).tree;
  return objects.remember(`diff ${before} ${after}`, () => {
    const changed = differences(objects, before, after);
    const blobs = changed
      .flatMap((pair) => [pair.before, pair.after])
      .filter((entry) => entry?.type === "blob");
    const sizes = objects.sizes(blobs.map((entry) => entry!.id));
    const lacking = new Set(blobs.filter((_, at) => sizes[at] === undefined).map((entry) => entry!.path));
    const isPlain = changed.every((pair) => pair.before?.type !== "commit" && pair.after?.type !== "commit");
    const paired = quick && isPlain && lacking.size === 0 && withRenames(objects, changed);
    if (paired) return paired.map((pair) => quickDiff(objects, pair));
    const unreadable = changed.filter((pair) => lacking.has((pair.after ?? pair.before)!.path));
    return [
      ...gitDiff(objects, before, after, [...lacking]),
      ...unreadable.map((pair) => fileDiff(pair, undefined)),
    ];
  });
}

function fileDiff({ before, after }: Difference, patch: string | undefined, binary = false): FileDiff {
  const count = (sign: string) => (patch ?? "").split(`\n${sign}`).length - 1;
  const paths = { path: (after ?? before)!.path, oldPath: (before ?? after)!.path };
  return { before, after, ...paths, patch, binary, additions: count("+"), deletions: count("-") };
}

const excluding = (paths: string[]) =>
  paths.length ? ["--", ...paths.map((path) => `:(exclude,literal)${path}`)] : [];

function gitDiff(objects: Objects, from: string, to: string, skipped: string[]): FileDiff[] {
  const output = objects
    .git(["diff-tree", "-r", "-M", "-z", "--raw", "-p", from, to, ...excluding(skipped)])
    .toString();
  if (!output) return [];
  const end = output.indexOf("\0\0");
  const fields = output.slice(0, end).split("\0").values();
  const sections = output
    .slice(end + 2)
    .split(/(?<=\n)(?=diff --git )/)
    .values();
  const files: FileDiff[] = [];
  for (const record of fields) {
    const [oldMode, mode, oldId, id, status] = record.slice(1).split(" ") as string[];
    const oldPath = fields.next().value!;
    const path = status!.startsWith("R") ? fields.next().value! : oldPath;
    const before = status === "A" ? undefined : entryOf(oldPath, oldMode!, oldId!);
    const after = status === "D" ? undefined : entryOf(path, mode!, id!);
    // Git prints a change of type, such as a file that became a link, as a removal and an addition.
    const parts = Array.from({ length: status === "T" ? 2 : 1 }, () => sections.next().value!);
    const patch = parts
      .map((part) => (part.includes("\n@@ ") ? part.slice(part.indexOf("\n@@ ") + 1) : ""))
      .join("");
    files.push(fileDiff({ before, after }, patch, !patch && parts[0]!.includes("\nBinary files ")));
  }
  return files;
}

function quickDiff(objects: Objects, pair: Difference): FileDiff {
  const [old, next] = [pair.before, pair.after].map((entry) =>
    entry ? objects.get(entry.id)!.body : Buffer.of(),
  );
  if (isBinary(old!) || isBinary(next!)) return fileDiff(pair, "", true);
  const range = (start: number, lines: number) =>
    lines === 1 ? start : `${lines ? start : start - 1},${lines}`;
  const hunks = structuredPatch("", "", old!.toString(), next!.toString(), "", "", { context: 3 }).hunks.map(
    (hunk) =>
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
  );
  return fileDiff(pair, hunks.join(""));
}

export const isBinary = (bytes: Buffer) => bytes.subarray(0, 8000).includes(0);

export function withHeader(file: FileDiff): string {
  const from = file.before ? `a/${file.oldPath}` : "/dev/null";
  const to = file.after ? `b/${file.path}` : "/dev/null";
  if (file.binary) return `Binary files ${from} and ${to} differ\n`;
  return file.patch ? `--- ${from}\n+++ ${to}\n${file.patch}` : "";
}

export const rawDiff = (objects: Objects, from: string, to: string) =>
  objects.git(["diff", "-M", from, to]).toString();

/** `git archive`, with all that `.gitattributes` does to it. Blobs that a borrowed clone lacks are left out. */
export async function archive(
  objects: Objects,
  commit: string,
  root: string,
  quick = false,
): Promise<Buffer> {
  const files = quick && !objects.borrowed ? descendants(objects, readCommit(objects, commit).tree) : [];
  const isPlain = ({ path, type, mode }: (typeof files)[number]) =>
    type === "tree" || (mode === "100644" && !path.endsWith(".gitattributes"));
  if (files.length > 0 && files.every(isPlain)) {
    const tar = pack();
    for (const { path, id, type } of files)
      if (type === "blob") tar.entry({ name: `${root}/${path}` }, objects.get(id)!.body);
    tar.finalize();
    return gzipSync(await buffer(tar));
  }
  return objects.remember(`archive ${commit} ${root}`, () => {
    const blobs = descendants(objects, readCommit(objects, commit).tree).filter(
      ({ type }) => type === "blob",
    );
    const sizes = objects.sizes(blobs.map(({ id }) => id));
    const lacking = blobs.filter((_, at) => sizes[at] === undefined).map(({ path }) => path);
    return objects.git([
      "archive",
      "--format=tar.gz",
      "-1",
      `--prefix=${root}/`,
      commit,
      ...excluding(lacking),
    ]);
  });
}
