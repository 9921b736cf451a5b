import { locate } from "@riffle/platforms/git/location";
import { sealedGit } from "@riffle/platforms/git/sealed";
import { afterAll, expect, test } from "vitest";
import { removeScratchFolders } from "../../../test/support/git-folder.ts";
import { datedFolder } from "../../../test/support/shop-history.ts";
import { blamesIn } from "./blame.ts";
import { readHistory } from "./changes.ts";
import { traceFixes } from "./culprits.ts";
import { measureChanges } from "./sizes.ts";

afterAll(removeScratchFolders);

const named = (body: string, subject = "Mend the cart") =>
  blamesIn(`${subject}\n\n${body}`)
    .filter(({ how }) => how !== "closes")
    .map(({ reference }) => Object.values(reference)[1]);

test.each([
  ["Regression from #12.", "#12"],
  ["This was\r\nintroduced in\r\n`abc1234`", "abc1234"],
  ['Fixes: abc1234def ("Add totals")', "abc1234def"],
  ["Broken by commit ABC1234, shipped in 2.0", "abc1234"],
  ["#12 accidentally dropped the check", "#12"],
  ["https://github.com/acme/shop/pull/12 introduced a crash", "#12"],
  ["A bug in [this change](https://gitlab.com/acme/shop/-/merge_requests/12)", "!12"],
  ["A regression caused by and reported in PR 12", "#12"],
  ["Regression caused by the fix for #12", "#12"],
  ['Commit abc1234 ("Fix sum(). Closes #3") introduced a leak', "abc1234"],
  ["abc1234 (Speed up sum(), 2030-01-31) broke totals", "abc1234"],
  ["#12 rewrote the parser and so caused a rare crash", "#12"],
  ["A warning, reintroduced in abc1234", "abc1234"],
  ["Two bugs in the queue, introduced as part of #12", "#12"],
  ["Bisected to abc1234", "abc1234"],
  ["Regressed-by: abc1234", "abc1234"],
  ["This reverts commit abc1234.", "abc1234"],
  ["Reverts acme/shop#12", "#12"],
  ["Broken since #12 and #13.\nCloses #14", "#12 #13"],
])("%j names a culprit", (body, expected) => {
  expect(named(body)).toEqual(expected.split(" "));
});

test.each([
  "Fixes #12",
  "Follow-up to abc1234",
  "A regression, reported in #12",
  "Add a regression test for #12",
  "It was broken. See abc1234",
  "Cherry-picked from abc1234",
  "Builds on the cart added in #12",
  "<!-- e.g. regression from #12 -->",
  "```\ncrash in abc1234\n```",
  "Broken by https://example.com/abc1234",
])("%j names none", (body) => {
  expect(named(body)).toEqual([]);
});

test("where a thing came from is blame in a fix, and a revert's title blames only what it quotes", () => {
  expect(named("The check was removed in #12.", "Fix the cart")).toEqual(["#12"]);
  expect(named("", 'Revert "Fix a regression from #3 (#12)" (#13)')).toEqual([
    "Fix a regression from #3 (#12)",
    "#12",
  ]);
});

async function trace(root: string, tip: string) {
  const git = sealedGit(await locate(root));
  return { git, ...traceFixes(await readHistory(git, tip), ["acme/shop"]) };
}

test("a change is a merge, a squash or a direct commit, and a back merge only carries changes", async () => {
  const { root, git, commit, merge } = datedFolder();
  const start = commit(20, "Start", { "a.ts": "1\n" });
  git("checkout", "-qb", "cart");
  const inner = commit(19, "Begin the cart", { "cart.ts": "1\n2\n", "yarn.lock": "x\n" });
  commit(18, `Mend it\n\nBroken by ${inner}`);
  git("checkout", "-q", "main");
  const squash = commit(17, "Add totals (#2)", { "a.ts": null, "b.ts": "1\n" });
  const merged = merge(16, "cart", "Merge pull request #1 from acme/cart\n\nAdd a cart");
  git("checkout", "-qb", "stale", start);
  const direct = commit(15, "Tidy");
  const pulled = merge(14, "main", "Merge branch 'main' of github.com:acme/shop");

  const before = await trace(root, pulled);
  expect(before.culprits).toEqual([]);
  expect(before.changes).toMatchObject([
    { base: start, head: squash, number: "#2" },
    { base: squash, head: merged, number: "#1", title: "Add a cart" },
    { base: start, head: direct },
  ]);
  expect([...(await measureChanges(before.git, before.changes)).values()]).toEqual([
    { files: 0, lines: 0 },
    { files: 1, lines: 2 },
    { files: 0, lines: 0 },
  ]);

  const byNumber = commit(13, "Mend the cart\n\nRegression from #1");
  const byId = commit(12, `Mend it again\n\nIntroduced in ${inner.slice(0, 7)}`);
  const after = await trace(root, byId);
  expect(after.culprits).toMatchObject([
    { head: merged, fixes: [{ commit: byNumber }] },
    { base: start, head: inner, fixes: [{ commit: byId }] },
  ]);
  expect(after.changes[1]?.fixes).toHaveLength(2);
});

test.each([
  "revert: feat(cart): add totals (#1)",
  "revert(cart): add totals (#1) (#3)",
  "fix: revert add totals (#3)",
  'fix: revert "totals (#1)" (#3)',
  "Undo the work\n\nThis reverts the following commits:\n\n  1234567 other\n  CULPRIT add totals\n",
])("%j takes back a change", async (message) => {
  const { root, commit } = datedFolder();
  commit(9, "Start");
  const head = commit(8, "feat(cart): add totals (#1)");
  commit(7, "feat: add halves (#2)");
  const fix = commit(6, message.replace("CULPRIT", head.slice(0, 7)));
  expect((await trace(root, fix)).culprits).toMatchObject([{ head, fixes: [{ commit: fix }] }]);
});

test("another project's numbers, a bot's notes, later changes and a reland blame nothing", async () => {
  const { root, commit } = datedFolder();
  commit(9, "Start");
  commit(8, "Add totals (#1)\n\nBroken by #2");
  commit(7, "Add halves (#2)");
  commit(6, "Work around it\n\nIntroduced in other/lib#1, broken by https://github.com/other/lib/pull/2");
  commit(5, "Bump lib\n\nFixes a regression from #2", {}, "dependabot[bot]");
  const applied = commit(4, "Add thirds\n\nCloses #7");
  const revert = commit(3, 'Revert "Add thirds"');
  commit(2, `Reapply thirds\n\nThis reverts commit ${revert}.`);
  const fix = commit(1, "Mend thirds\n\nRegression from https://github.com/acme/shop/pull/7");
  expect((await trace(root, fix)).culprits).toMatchObject([
    { head: applied, fixes: [{ commit: revert }, { commit: fix }] },
  ]);
});
