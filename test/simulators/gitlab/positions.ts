import { diffOf } from "../forge/changes.ts";
import type { Anchor, Change, World } from "../forge/state.ts";
import { sha1 } from "../forge/threads.ts";
import { textAt } from "../git/commits.ts";
import { type PatchLine, patchLines } from "../git/lines.ts";
import type { Parameters } from "./access.ts";

const BAD_LINE = `400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`;

/**
 * The anchor, or GitLab's complaint. The real server may take commits that match no version of the merge
 * request and then render the note badly; this one refuses them.
 */
export function anchorAt(world: World, change: Change, position: Parameters): Anchor | string {
  const missing = ["base_sha", "start_sha", "head_sha", "position_type"].find((key) => !position[key]);
  if (missing) return `position[${missing}] is missing`;
  const version = change.versions.findLast(
    ({ base, start, head }) =>
      base === position.base_sha && start === position.start_sha && head === position.head_sha,
  );
  if (!version) return '400 Bad request - Note {:position=>["is incomplete"]}';
  const files = diffOf(world, change.repository, version.base, version.head);
  const file = files.find(({ path, oldPath }) => path === position.new_path && oldPath === position.old_path);
  if (!file) return BAD_LINE;
  const anchor = { version, path: file.path, oldPath: file.oldPath };
  if (position.position_type === "file") return { ...anchor, side: file.after ? "new" : "old" };

  const [old, next] = [position.old_line, position.new_line].map((value) => Number(value) || null);
  const lines = patchLines(file.patch ?? "");
  const isAt = (line: PatchLine) =>
    (line.sign === "+" ? null : line.old) === old && (line.sign === "-" ? null : line.new) === next;
  const length = () =>
    textAt(change.repository.objects, version.head, file.path)?.replace(/\n$/, "").split("\n").length ?? 0;
  if (!lines.some(isAt) && !(old && next && !file.binary && next <= length() && isFolded(lines, old, next)))
    return BAD_LINE;

  const side = next ? "new" : "old";
  const range = position.line_range;
  const [start, end] = [range?.start, range?.end].map((edge) => {
    const line = lines.find((each) => `${sha1(file.path)}_${each.old}_${each.new}` === edge?.line_code);
    return line && (line.sign === "+") === (edge.type === "new") ? line : undefined;
  });
  if (range && !(start && end)) return BAD_LINE;
  const startLine = start === end ? undefined : start?.[side];
  return {
    ...anchor,
    side,
    line: (next ?? old)!,
    startLine,
    position: { old_line: old, new_line: next, line_range: range ?? null },
  };
}

/** An unchanged line between hunks takes a note too, when both of its numbers are right. */
function isFolded(lines: PatchLine[], old: number, next: number): boolean {
  if (lines.some((line) => line.sign !== "-" && line.new === next)) return false;
  const count = (sign: string) => lines.filter((line) => line.sign === sign && line.new <= next).length;
  return next - old === count("+") - count("-");
}
