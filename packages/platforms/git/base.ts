import { PermanentError } from "@riffle/engine/errors";
import type { Location } from "./location.ts";
import { runGit, splitFields, tryGit } from "./process.ts";
import { readRemotes } from "./remotes.ts";

const SURE_NAMES = ["main", "master"];
const USUAL_NAMES = [...SURE_NAMES, "trunk", "develop"];

/**
 * The default branch, here and on each remote. On the default branch itself only the remotes count, which
 * leaves the unpushed work. `undefined` means that there is nothing to compare with but the last commit.
 */
export async function findBase(location: Location, branch: string | undefined) {
  const format = "--format=%(objectname) %(refname) %(symref)";
  const [listing, partial] = await Promise.all([
    runGit(location.git, ["for-each-ref", format, "refs/heads", "refs/remotes"]),
    lacksBranches(location),
  ]);
  const refs = splitFields(listing, "\n").map((line) => {
    const [commit = "", ref = "", target = ""] = line.split(" ");
    return { commit, ref, name: branchName(ref), target: branchName(target) };
  });
  const headOf = (remote: string) => refs.find(({ ref }) => ref === `refs/remotes/${remote}/HEAD`)?.target;
  const declared = ["upstream", "origin"].flatMap((remote) => headOf(remote) || []);
  // A clone of a folder copies its HEAD, which is the work itself if that was checked out there.
  const isDefaultOnServer = async () =>
    (await readRemotes(location.git)).some(({ name }) => headOf(name) === branch);
  const mayBeWork =
    branch !== undefined &&
    declared.includes(branch) &&
    !USUAL_NAMES.includes(branch) &&
    !(await isDefaultOnServer());
  const others = declared.filter((name) => name !== branch || !mayBeWork);
  // Where branches are missing, the one that was fetched may be anyone's work, `develop` included.
  const guesses = partial
    ? USUAL_NAMES.filter((name) => name !== branch || SURE_NAMES.includes(name))
    : [...USUAL_NAMES, ...declared];
  const name = [...others, ...guesses].find((candidate) => refs.some((ref) => ref.name === candidate));
  if (name === undefined) {
    const alone = branch !== undefined && refs.every(({ ref }) => ref === `refs/heads/${branch}`);
    if (alone && !partial) return undefined;
    const lack = location.shallow ? "is shallow" : partial && "lacks the other branches";
    const hint = lack ? `this clone ${lack}, so fetch the base and name it` : "name the base";
    throw new PermanentError(`cannot tell which branch this work starts from: ${hint} with --base`);
  }
  const twins = refs.filter((ref) => ref.name === name && ref.ref !== `refs/heads/${branch}`);
  return twins.length > 0 ? { name, commits: twins.map(({ commit }) => commit) } : undefined;
}

/** A shallow or `--single-branch` clone. A bare clone does not record which branches it took. */
async function lacksBranches({ git, shallow }: Location): Promise<boolean> {
  const remotes = await tryGit(git, ["config", "--get-regexp", "^remote\\..*\\.(url|fetch)$"]);
  const takesAll = /\.fetch \+?refs\/(heads\/)?\*:/.test(remotes ?? "");
  return shallow || (remotes !== undefined && !takesAll);
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
}
