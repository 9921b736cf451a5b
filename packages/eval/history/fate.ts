import type { Finding } from "@riffle/engine/artifact/finding";
import { linesOf, parseHunks } from "@riffle/engine/change/hunks";
import { type Git, splitFields, tryGit } from "@riffle/platforms/git/process";

/** `unknown`: the clone lacks a version of the file. */
export type CodeFate = "changed" | "standing" | "unknown";

/** What has become, by `tip`, of the lines that each finding on `head` is about. Indentation does not count. */
export async function codeFates(
  git: Git,
  head: string,
  tip: string,
  findings: readonly Finding[],
): Promise<CodeFate[]> {
  const has = async (commit: string, path: string) =>
    tryGit(git, ["rev-parse", "--verify", "--quiet", `${commit}:${path}`]);
  let renames: Promise<string | undefined> | undefined;

  async function pathToday(path: string): Promise<string | undefined> {
    if (await has(tip, path)) return path;
    const command = ["diff-tree", "-r", "-z", "--name-status", "--diff-filter=R"];
    // Similarity needs every blob. Exact renames need none.
    renames ??= tryGit(git, [...command, "-M30%", "-l0", head, tip]).then(
      (listed) => listed ?? tryGit(git, [...command, "-M100%", head, tip]),
    );
    const fields = splitFields((await renames) ?? "", "\0");
    return fields.find((_, at) => at % 3 === 2 && fields[at - 1] === path);
  }

  async function fateOf({ path, side, line, endLine, evidence }: Finding): Promise<CodeFate> {
    const today = await pathToday(path);
    // The change deleted the file, so the finding objects to that, and stands until the file is back.
    if (!(await has(head, path))) return today ? "changed" : "standing";
    if (!today) return "changed";
    const patch = await tryGit(git, [
      "diff",
      "--unified=0",
      "--ignore-all-space",
      `${head}:${path}`,
      `${tip}:${today}`,
    ]);
    if (patch === undefined) return "unknown";
    const hunks = parseHunks(patch);
    if (side === "old") {
      const added = new Set(linesOf(hunks, "added").map(({ text }) => text.trim()));
      return evidence.split("\n").every((text) => !text.trim() || added.has(text.trim()))
        ? "changed"
        : "standing";
    }
    const isEdited = hunks.some(
      ({ oldStart, oldLines }) => oldStart <= endLine && oldStart + oldLines > line,
    );
    return isEdited ? "changed" : "standing";
  }

  return Promise.all(findings.map(fateOf));
}
