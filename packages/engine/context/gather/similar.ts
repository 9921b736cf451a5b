import { fileNameOf } from "../../text/paths.ts";
import type { History } from "../history/history.ts";
import { familyOf, typeOfFile } from "../links/definers.ts";
import { bestHolders, type Lead, type Trail } from "./lead.ts";

/** Code of the same kind that shares rare words with the change: conventions, and helpers that exist already. */
export function similarLeads(trail: Trail): Lead[] {
  const { sources, edit, keywords } = trail;
  const { path } = edit.file;
  const type = typeOfFile(sources, path);
  const isAlike = (other: string) =>
    familyOf(other) === familyOf(path) && typeOfFile(sources, other) === type;
  return bestHolders(trail, keywords, isAlike)
    .slice(0, type === "source" ? 3 : 1)
    .map((other) => ({
      path: other,
      signal: "keywords",
      keywords,
      lines: 20,
      strength: ({ words, share }) => (words.length < 3 ? 0 : Math.min(1, share * 1.2)),
      reason: `similar to ${fileNameOf(path)}`,
    }));
}

export function coChangeLeads(
  { sources, edit: { file }, keywords, changed }: Trail,
  history?: History,
): Lead[] {
  return [...(history?.coChanged([file.oldPath]) ?? [])]
    .filter(
      ([path]) => sources.snapshot.has(path) && !changed.has(path) && typeOfFile(sources, path) !== "test",
    )
    .slice(0, 1)
    .map(([path, together]) => ({
      path,
      signal: "coChange",
      keywords,
      lines: 16,
      orWhole: true,
      strength: ({ words }) => together * Math.min(1, 0.3 + words.length / 4),
      reason: `usually changes with ${fileNameOf(file.path)}`,
    }));
}
