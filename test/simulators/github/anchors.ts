import { diffOf, latest, newVersion } from "../forge/changes.ts";
import type { Anchor, Change, Version, World } from "../forge/state.ts";
import { history } from "../git/commits.ts";
import { patchLines } from "../git/lines.ts";
import { invalid, servedPatch } from "./shapes.ts";

export interface Placement {
  path: string;
  line?: number;
  side?: string;
  start_line?: number;
  start_side?: string;
  subject_type?: string;
}

export function versionAt(world: World, change: Change, commit = latest(change).head): Version {
  const { base, head } = latest(change);
  if (commit === head) return latest(change);
  if (!history(change.repository.objects, head, base).includes(commit))
    invalid("The commitOID is not part of the pull request");
  return newVersion(world, change.repository, change.target, commit);
}

/** Like GitHub's, the errors do not say which comment they are about. */
export function anchorAt(world: World, change: Change, version: Version, at: Placement): Anchor {
  const files = diffOf(world, change.repository, version.base, version.head).slice(
    0,
    world.switches.maxFiles,
  );
  const file = files.find(({ path }) => path === at.path) ?? invalid("Path could not be resolved");
  const { path, line, side = "RIGHT", start_line: startLine, start_side: startSide = side } = at;
  if (![side, startSide].every((name) => ["LEFT", "RIGHT"].includes(name)))
    invalid("side must be LEFT or RIGHT");
  const anchor = { version, path, oldPath: file.oldPath, side: side === "LEFT" ? "old" : "new" } as const;
  if (at.subject_type === "file") return anchor;
  if (at.subject_type) invalid('"subject_type" is not a permitted key.');

  const lines = patchLines(servedPatch(world, file) ?? "");
  const indexOf = (number: number | undefined, name: string) =>
    lines.findIndex((each) =>
      name === "LEFT" ? each.sign !== "+" && each.old === number : each.sign !== "-" && each.new === number,
    );
  const end = indexOf(line, side);
  if (end < 0) invalid("Line could not be resolved");
  if (startLine !== undefined) {
    const start = indexOf(startLine, startSide);
    if (lines[start]?.hunk !== lines[end]!.hunk)
      invalid("Pull request review thread start line must be part of the same hunk as the line.");
    if (start >= end) invalid("Pull request review thread start line must precede the end line.");
  }
  return { ...anchor, line, startLine };
}
