import { isAbsolute, resolve } from "node:path";
import type { PolicyProblem } from "@riffle/engine/artifact/plan";
import { errorsIn } from "@riffle/engine/artifact/rules";
import { PermanentError } from "@riffle/engine/errors";
import type { FilesRequest } from "@riffle/engine/policy/files";
import { loadPolicy } from "@riffle/engine/policy/load";
import { isPolicyFile } from "@riffle/engine/policy/locations";
import type { Policy } from "@riffle/engine/policy/policy";
import { describeProblem } from "@riffle/engine/policy/report";
import { locate, NotARepository } from "@riffle/platforms/git/location";
import { plainFolder } from "@riffle/platforms/plain-folder";
import { localData, openWorkspace } from "../local/workspace.ts";
import { printableLine } from "../output/printable.ts";
import { readUserConfig } from "../user-config.ts";
import { localCentral } from "./local-central.ts";

function outsideGit(error: unknown): undefined {
  if (!(error instanceof NotARepository)) throw error;
}

export const isInGit = async (path: string) => Boolean(await locate(path).catch(outsideGit));

/** Where policy files belong: the top of the work tree, or the folder itself outside git. */
export async function policyRoot(path: string): Promise<string> {
  return (await locate(path).catch(outsideGit))?.root ?? resolve(path);
}

/** The checkout that a name such as `.` or a full path stands for, as the local store knows it. */
export async function checkoutNamed(name: string) {
  if (!/^\.(\/|$)/.test(name) && !isAbsolute(name)) return undefined;
  const root = await policyRoot(name);
  return { ...localData(root).repo, path: root };
}

export async function openFolder(path: string): Promise<FilesRequest & { root: string }> {
  const checkout = (await openWorkspace(path).catch(outsideGit))?.checkout;
  if (!checkout) return { root: resolve(path), repository: plainFolder(path), commit: "" };
  return { root: checkout.root, repository: checkout.repository, commit: await checkout.workTree() };
}

/** The policy that a local review of this folder would use. With `everyFolder`, also that of each folder in it. */
export async function folderPolicy(
  path: string,
  options: Parameters<typeof localCentral>[1] & { everyFolder?: boolean } = {},
): Promise<Policy> {
  const { root, repository, commit } = await openFolder(path);
  const entries = options.everyFolder ? await repository.list(commit, "", "all") : [];
  const changedPaths = entries.map((entry) => entry.path).filter((file) => isPolicyFile(file));
  const central = await localCentral(root, options);
  return loadPolicy({ repository, commit, changedPaths, central, defaults: readUserConfig(process.env) });
}

/** An error among them makes the command exit 1. */
export function reportProblems(problems: readonly PolicyProblem[]): void {
  for (const problem of problems)
    console.error(printableLine(`${problem.level}: ${describeProblem(problem)}`));
  if (errorsIn(problems).length > 0) process.exitCode = 1;
}

/** Throws the errors among its problems. */
export function checkPolicy({ problems }: Pick<Policy, "problems">): void {
  const errors = errorsIn(problems);
  if (errors.length > 0) throw new PermanentError(errors.map(describeProblem).join("\n"));
}
