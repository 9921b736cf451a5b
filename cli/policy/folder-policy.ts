import { resolve } from "node:path";
import type { PolicyProblem } from "@riffle/engine/artifact/plan";
import { errorsIn } from "@riffle/engine/artifact/rules";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Policy } from "@riffle/engine/policy/policy";
import { describeProblem } from "@riffle/engine/policy/report";
import { locate, NotARepository } from "@riffle/platforms/git/location";
import { openWorkspace } from "../local/workspace.ts";
import { printableLine } from "../output/printable.ts";
import { readUserConfig } from "../user-config.ts";
import { plainFolder } from "./plain-folder.ts";

function outsideGit(error: unknown): undefined {
  if (!(error instanceof NotARepository)) throw error;
}

/** Where policy files belong: the top of the work tree, or the folder itself outside git. */
export async function policyRoot(path: string): Promise<string> {
  return (await locate(path).catch(outsideGit))?.root ?? resolve(path);
}

/** The policy that a local review of this folder would use. */
export async function folderPolicy(path: string): Promise<Policy> {
  const tiers = { changedPaths: [], defaults: readUserConfig(process.env) };
  const checkout = (await openWorkspace(path).catch(outsideGit))?.checkout;
  if (!checkout) return loadPolicy({ ...tiers, repository: plainFolder(path), commit: "" });
  return loadPolicy({ ...tiers, repository: checkout.repository, commit: await checkout.workTree() });
}

/** An error among them makes the command exit 1. */
export function reportProblems(problems: readonly PolicyProblem[]): void {
  for (const problem of problems)
    console.error(printableLine(`${problem.level}: ${describeProblem(problem)}`));
  if (errorsIn(problems).length > 0) process.exitCode = 1;
}
