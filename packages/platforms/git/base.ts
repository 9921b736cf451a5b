import { PermanentError } from "@riffle/engine/errors";
import type { Location } from "./location.ts";
import { runGit, splitFields } from "./process.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/**
 * The default branch, here and on each remote. On the default branch itself only the remotes count, which
 * leaves the unpushed work. `undefined` means that there is nothing to compare with but the last commit.
 */
export async function findBase(location: Location, branch: string | undefined) {
  const format = "--format=%(objectname) %(refname) %(symref)";
  const listing = await runGit(location.git, ["for-each-ref", format, "refs/heads", "refs/remotes"]);
  const refs = splitFields(listing, "\n").map((line) => {
    const [commit = "", ref = "", target = ""] = line.split(" ");
    return { commit, ref, name: branchName(ref), target: branchName(target) };
  });
  const declared = ["upstream", "origin"].flatMap(
    (remote) => refs.find(({ ref }) => ref === `refs/remotes/${remote}/HEAD`)?.target || [],
  );
  // A clone copies its remote's HEAD, which is the work itself if that was checked out there.
  const others = declared.filter((name) => name !== branch || USUAL_NAMES.includes(name));
  const candidates = [...others, ...USUAL_NAMES, ...(location.shallow ? [] : declared)];
  const name = candidates.find((candidate) => refs.some((ref) => ref.name === candidate));
  if (name === undefined) {
    const alone = refs.every((ref) => ref.name === branch) && !location.shallow;
    if (alone) return undefined;
    const hint = location.shallow ? "this clone is shallow, so fetch it and name it" : "name it";
    throw new PermanentError(`cannot tell which branch this work starts from: ${hint} with --base`);
  }
  const twins = refs.filter((ref) => ref.name === name && ref.ref !== `refs/heads/${branch}`);
  return twins.length > 0 ? { name, commits: twins.map(({ commit }) => commit) } : undefined;
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
}
