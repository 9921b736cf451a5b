import { expect, it } from "vitest";
import { memoryCache } from "../../../../test/support/memory-cache.ts";
import { MemoryRepository } from "../../../../test/support/memory-repository.ts";
import { RetryableError } from "../../errors.ts";
import { readCommitHistory, refreshHistory } from "./read.ts";

function setUp(...touched: string[][]) {
  const repository = new MemoryRepository();
  const cache = memoryCache();
  const commits: string[] = [];
  for (const [n, paths] of touched.entries()) {
    commits.push(repository.commit(Object.fromEntries(paths.map((path) => [path, `${n}`])), commits.at(-1)));
  }
  return { repository, at: (n: number) => ({ repository, cache, commit: commits.at(n)! }) };
}

it("ranks partners above a file that changes with everything, and ignores chance and sweeps", async () => {
  const sweep = ["a", "once", ...Array.from({ length: 50 }, (_, n) => `f${n}`)];
  const { at } = setUp(sweep, ["a", "b", "log"], ["c", "log"], ["a", "b", "log", "once"], ["d", "log"]);
  const history = await readCommitHistory(at(-1));
  expect([...history.coChanged(["a"]).keys()]).toEqual(["b", "log"]);
  expect([history.recency("d"), history.recency("f1")]).toEqual([1, 0]);
  expect(history.recency("a")).toBeGreaterThan(history.recency("c"));
});

it("never shows a later commit, even one in the cache", async () => {
  const { at } = setUp(["a"], ["a", "fix"], ["a", "fix"]);
  await refreshHistory(at(-1));
  const history = await readCommitHistory(at(0));
  expect([history.coChanged(["a"]).size, history.recency("fix")]).toEqual([0, 0]);
});

it("costs no request after a push, and a few when pushes were missed", async () => {
  const { at, repository } = setUp(...Array.from({ length: 30 }, (_, n) => [`f${n}`]));
  await refreshHistory(at(9));
  repository.calls = [];
  await readCommitHistory(at(9));
  expect(repository.calls).toEqual([]);
  const history = await readCommitHistory(at(29));
  expect([29, 27, 26, 9].map((n) => history.recency(`f${n}`) > 0)).toEqual([true, true, false, true]);
});

it("is empty while the source fails, and is read once it recovers", async () => {
  const { at, repository } = setUp(["a"]);
  const { touchedPaths } = repository;
  repository.touchedPaths = () => Promise.reject(new RetryableError("throttled"));
  expect((await readCommitHistory(at(0))).recency("a")).toBe(0);
  repository.touchedPaths = touchedPaths;
  expect((await readCommitHistory(at(0))).recency("a")).toBe(1);
});
