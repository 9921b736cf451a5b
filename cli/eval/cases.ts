import { existsSync, rmSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { loadPolicy } from "@riffle/engine/policy/load";
import { CONFIG_FILES, POLICY_FOLDERS } from "@riffle/engine/policy/locations";
import type { Cache } from "@riffle/engine/ports/cache";
import type { ReviewSetup } from "@riffle/eval/open-case";
import type { CaseResult } from "@riffle/eval/run-case";
import { plainFolder } from "@riffle/platforms/plain-folder";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { openWorkspace } from "../local/workspace.ts";
import { mapWithProgress, type Progress } from "../output/progress.ts";
import { checkPolicy } from "../policy/folder-policy.ts";

const PARALLEL_CASES = 3;

/** Lends an empty folder and an empty cache, which go away afterwards, also at Ctrl-C. */
export async function inScratch<Result>(
  work: (scratch: string, cache: Cache) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "riffle-eval-"));
  const removal = { recursive: true, force: true, maxRetries: 3 };
  const remove = () => rmSync(folder, removal);
  process.once("exit", remove);
  try {
    const store = diskStore({ data: folder, cache: folder });
    return await work(
      await mkdtemp(join(folder, "case-")),
      storeCache(store, { forge: "local", id: "case" }),
    );
  } finally {
    await rm(folder, removal);
    process.off("exit", remove);
  }
}

/** Each case starts from a cold cache of its own, so that nothing from another run or a later commit reaches it. */
export function eachAlone<Item, Result>(
  title: string,
  cases: readonly Item[],
  work: (item: Item, scratch: string, cache: Cache, progress: Progress) => Promise<Result>,
): Promise<Result[]> {
  return mapWithProgress(title, cases, PARALLEL_CASES, (item, progress) =>
    inScratch((scratch, cache) => work(item, scratch, cache, progress)),
  );
}

/** A wrong key or an outage, which says nothing about the reviewer. */
export function outageIn(results: readonly CaseResult[]): string | undefined {
  const events = results.map(({ interruption }) => interruption);
  return events.find((event) => event?.cause === "rejected" || event?.cause === "throttled")?.message;
}

async function policySource(path: string): Promise<NonNullable<ReviewSetup["policy"]>> {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  if (isFile && !CONFIG_FILES.includes(basename(path)))
    throw new PermanentError(`--policy takes a folder, such as one that holds ${path} as ${CONFIG_FILES[0]}`);
  const folder = isFile ? dirname(path) : path;
  const holdsPolicy = [...CONFIG_FILES, ...POLICY_FOLDERS].some((name) => existsSync(join(folder, name)));
  const isTop = existsSync(join(folder, ".git"));
  if (holdsPolicy && !isTop) return { repository: plainFolder(folder), commit: "" };
  const { checkout } = await openWorkspace(folder);
  return { repository: checkout.repository, commit: await checkout.workTree() };
}

/** For `--policy`: a checkout's policy files, or those of a folder of their own. A faulty one is refused. */
export async function policyAt(path: string): Promise<ReviewSetup["policy"]> {
  const source = await policySource(path);
  checkPolicy(await loadPolicy({ ...source, changedPaths: [] }));
  return source;
}
