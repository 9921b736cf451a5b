import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type ChangeDiff, touchedPaths } from "@riffle/engine/change/change";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Policy } from "@riffle/engine/policy/policy";
import type { Repository } from "@riffle/engine/ports/repository";
import { decodeText } from "@riffle/engine/text/lines";
import { emptyCheckout } from "@riffle/platforms/git/checkout";
import { NotARepository } from "@riffle/platforms/git/location";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { readInput } from "../local/files.ts";
import { type LocalData, localData, openWorkspace } from "../local/workspace.ts";
import { checkPolicy } from "../policy/folder-policy.ts";
import { localCentral } from "../policy/local-central.ts";
import type { Selection } from "./options.ts";
import { policyTiers } from "./session.ts";

export interface LocalChange extends LocalData {
  root: string;
  repository: Repository;
  diff: ChangeDiff;
  /** What it was compared with. A patch has none. */
  baseName?: string | undefined;
  /** Files whose staged content is no part of a review of the work tree. */
  stagedApart?: string[] | undefined;
  policy: Policy;
}

export async function openLocalChange(path: string, selection: Selection): Promise<LocalChange> {
  const { workTree, ...found } = await (selection.diff === undefined
    ? openBranch(path, selection)
    : openPatch(path, selection.diff));
  const { repository, cache, store, repo, diff } = found;
  const policy = await loadPolicy({
    repository,
    cache,
    commit: workTree,
    changedPaths: touchedPaths(diff.files),
    central: await localCentral(found.root),
    storedMemory: (await readRecord(store, memorySlot(repo))).entries,
    ...policyTiers(selection),
  });
  checkPolicy(policy);
  return { ...found, policy };
}

async function openBranch(path: string, range: Selection) {
  const { checkout, ...data } = await openWorkspace(path);
  const { root, repository, location } = checkout;
  const { baseName, ...diff } = await checkout.diff(range);
  const workTree = location.root ? await checkout.workTree() : diff.head;
  const stagedApart = range.staged || range.head !== undefined ? [] : await checkout.stagedApart();
  return { ...data, root, repository, diff, baseName, stagedApart, workTree };
}

async function openPatch(path: string, file: string) {
  const [workspace, bytes, { diffPatch }] = await Promise.all([
    openWorkspace(path).catch((error: unknown) => {
      if (!(error instanceof NotARepository)) throw error;
      return { ...localData(resolve(path)), checkout: { ...emptyCheckout(), root: resolve(path) } };
    }),
    file === "-" ? buffer(process.stdin) : readInput(file),
    import("@riffle/platforms/git/patch"),
  ]);
  const { checkout, ...data } = workspace;
  const diff = await diffPatch(checkout, decodeText(bytes), file === "-" ? "standard input" : file);
  const { root, repository } = checkout;
  return { ...data, root, repository, diff, workTree: await checkout.workTree() };
}
