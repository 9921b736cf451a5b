import type { ChangedFile } from "../change/change.ts";
import { newSourceOf } from "../context/structure/changed-source.ts";
import { definitionsAround } from "../context/structure/references.ts";
import type { MaskedCode } from "../findings/code.ts";
import type { FileResult } from "../plan/memo.ts";
import { namesEditedIn, resultKey } from "../plan/reuse.ts";
import type { Assignment, ChunkResult } from "../reviewers/team.ts";

/** The functions that hold the file's edits. A rebase can change them and leave the patch alone. */
async function enclosingFunctions(file: ChangedFile, code: MaskedCode) {
  if (file.status === "added" || file.status === "removed") return [];
  const source = await newSourceOf(file);
  const functions = file.hunks.flatMap(({ lines }) => {
    const line = lines.find(({ kind }) => kind !== "context")?.newLine ?? 0;
    return definitionsAround(source, line).find(({ kind }) => kind === "function") ?? [];
  });
  return [...new Set(functions)].map(({ startLine, endLine }) => ({
    path: file.path,
    text: code
      .lines(file.path)
      .slice(startLine - 1, endLine)
      .join("\n"),
  }));
}

/** What the model said about one file, and all that this rested on. */
export async function resultOf(
  file: ChangedFile,
  chunks: readonly ChunkResult[],
  { code, snippets }: Assignment,
  setup: string,
): Promise<FileResult> {
  // A remark that names no file of its chunk goes with the chunk's first.
  const about = <T extends { path: string }>(pick: (look: ChunkResult["looks"][number]) => T[]) =>
    chunks.flatMap(({ looks, paths }) =>
      looks.flatMap(pick).filter(({ path }) => (paths.includes(path) ? path : paths[0]) === file.path),
    );
  const retrieved = [
    ...snippets.filter(({ serves }) => serves.includes(file.path)),
    ...chunks.flatMap(({ lookedUp }) => lookedUp),
  ];
  const context = [
    ...retrieved.filter(({ path }) => !code.file(path)),
    ...(await enclosingFunctions(file, code)),
  ];
  return {
    key: resultKey(file, setup),
    head: code.change.head,
    names: namesEditedIn(file),
    context: context.map(({ path, text }) => ({ path, text, blob: code.snapshot.blobOf(path) })),
    questions: about((look) => look.questions).map(({ rule, question }) => ({ rule, question })),
    contradictions: about((look) => look.contradictions).map(({ text }) => text),
  };
}
