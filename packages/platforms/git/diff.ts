import type { ChangeDiff, FileDiff, FileStatus } from "@riffle/engine/change/change";
import { PermanentError } from "@riffle/engine/errors";
import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import { kindOfModes } from "../objects/trees.ts";
import { type Location, locate, resolveCommit } from "./location.ts";
import { bytesOf, type Git, readable, runGit, splitFields, tryGit } from "./process.ts";
import { sealedGit } from "./sealed.ts";

const STATUSES: Record<string, FileStatus> = { A: "added", D: "removed", R: "renamed" };
const MAX_MESSAGES = 100;

/** What `head` changes since its merge base with `base`. Both may be any name that git knows. */
export async function diffCommits(dir: string, base: string, head: string): Promise<ChangeDiff> {
  const location = await locate(dir);
  const git = sealedGit(location);
  const [target, tip] = await Promise.all([resolveCommit(location, base), resolveCommit(location, head)]);
  const fork = await mergeBase(location, git, tip, { name: base, commits: [target] });
  const [files, words] = await Promise.all([diffTrees(git, fork, tip), describeCommits(git, fork, tip)]);
  return { base: fork, head: tip, ...words, files };
}

/** With several commits, such as a branch and its remote twin, the fork nearest to `head`. */
export async function mergeBase(
  location: Location,
  git: Git,
  head: string,
  base: { name: string; commits: string[] },
): Promise<string> {
  const fork = await tryGit(git, ["merge-base", head, ...base.commits]);
  if (fork) return fork.trim();
  throw new PermanentError(
    location.shallow
      ? `this shallow clone does not reach back to ${base.name}: run git fetch --unshallow`
      : `${base.name} shares no history with the change: name another with --base`,
  );
}

/** The first commit stands in for a title and description. */
export async function describeCommits(git: Git, base: string, head: string) {
  const log = await runGit(git, ["log", "-z", "--no-merges", "--reverse", "--format=%B", `${base}..${head}`]);
  const commitMessages = splitFields(log, "\0")
    .slice(0, MAX_MESSAGES)
    .map((message) => message.trim());
  const [title = "", ...body] = (commitMessages[0] ?? "").split("\n");
  return { title, description: body.join("\n").trim(), commitMessages };
}

export async function diffTrees(git: Git, base: string, head: string): Promise<FileDiff[]> {
  const command = ["-c", `core.bigFileThreshold=${MAX_FILE_BYTES}`, "diff-tree", "-r", "-z", "--raw"];
  // Patches and similarity need every blob. In a clone that lacks one, the engine rebuilds what it can.
  const output =
    (await tryGit(git, [...command, "--patch", "--find-renames", base, head], "latin1")) ??
    (await runGit(git, [...command, "--find-renames=100%", base, head], "", "latin1"));
  const split = output.indexOf("\0\0");
  const fields = splitFields(readable(split < 0 ? output : output.slice(0, split)), "\0").values();
  const patches =
    split < 0
      ? []
      : bytesOf(output.slice(split + 2))
          .toString()
          .split(/(?<=\n)(?=diff --git )/);
  const sections = patches.values();

  const files: FileDiff[] = [];
  for (const field of fields) {
    const [oldMode, newMode, , , [letter = ""] = ""] = field.slice(1).split(" ");
    const oldPath = fields.next().value ?? "";
    const path = letter === "R" ? (fields.next().value ?? "") : oldPath;
    const status = STATUSES[letter] ?? "modified";
    const section = sections.next().value;
    // A file that became a link, or the reverse, is printed as a removal and then an addition.
    if (letter === "T") sections.next();
    const kind = kindOfModes(status === "removed" ? oldMode : newMode);
    files.push({ path, oldPath, status, kind, ...(section && letter !== "T" && contentOf(section)) });
  }
  return files;
}

function contentOf(section: string): Pick<FileDiff, "patch" | "kind"> {
  const hunks = section.indexOf("\n@@ ");
  if (hunks >= 0) return { patch: section.slice(hunks + 1) };
  return section.includes("\nBinary files ") ? { kind: "binary" } : { patch: "" };
}
