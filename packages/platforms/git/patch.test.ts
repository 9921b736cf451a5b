import { loadChange } from "@riffle/engine/change/load";
import { afterAll, expect, test } from "vitest";
import { gitFolder, removeScratchFolders, scratchFolder } from "../../../test/support/git-folder.ts";
import { emptyCheckout, openCheckout } from "./checkout.ts";
import { diffPatch } from "./patch.ts";

afterAll(removeScratchFolders);

const lines = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`).join("");
const repo = gitFolder({ "src/é.js": lines, gone: "g\n" });
repo.git("checkout", "-qb", "work");
repo.commit({ "src/é.js": `${lines}end`, gone: null, "new.js": "n\n", "x.bin": new Uint8Array([0]) });

async function load(checkout, patch) {
  const change = await loadChange(await diffPatch(checkout, patch, "the patch"), checkout.repository);
  const edits = change.files.map(({ status, kind, path, hunks }) => [
    `${status} ${kind} ${path}`,
    ...hunks.flatMap((h) => h.lines.filter((l) => l.kind === "added").map((l) => `${l.newLine}:${l.text}`)),
  ]);
  return { edits, firstLine: change.files.find((file) => file.path === "src/é.js").newLines[0] };
}

const EDITS = [
  ["removed text gone"],
  ["added text new.js", "1:n"],
  ["modified text src/é.js", "31:end"],
  ["added unreadable x.bin"],
];

test.each([
  ["plain", () => repo.git("diff", "main")],
  ["with no prefix", () => repo.git("diff", "--no-prefix", "main")],
  ["in colour", () => repo.git("diff", "--color=always", "main")],
  ["with CRLF", () => repo.git("diff", "main").replaceAll("\n", "\r\n")],
  ["as mail", () => repo.git("format-patch", "--stdout", "main")],
])("reads a patch %s, with no repository", async (_, patch) => {
  expect(await load(emptyCheckout(), patch())).toEqual({ edits: EDITS, firstLine: "" });
});

test.each(["main", "work"])("takes the rest of each file from a checkout of %s", async (branch) => {
  repo.git("checkout", "-q", branch);
  const checkout = await openCheckout(repo.root, scratchFolder);
  expect(await load(checkout, repo.git("diff", "main", "work"))).toEqual({
    // Only a checkout that holds the file can show that it is binary.
    edits: branch === "work" ? EDITS.with(-1, ["added binary x.bin"]) : EDITS,
    firstLine: "line 1",
  });
});

test("follows a file through a series", async () => {
  const series = gitFolder({ "a.js": lines });
  series.commit({ "a.js": `${lines}one\n` });
  series.commit({ "a.js": null, "src/é.js": `${lines}one\ntwo\n` });
  const { edits } = await load(emptyCheckout(), series.git("format-patch", "--stdout", "HEAD~2"));
  expect(edits).toEqual([["renamed text src/é.js", "31:one", "32:two"]]);
});

test.each([
  ["some prose\n", "holds no unified diff"],
  ["--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n+b\n", "is a damaged diff"],
  ["--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-a\n+b\n", "no file inside a repository"],
  ["--- a/x\n+++ b/x\n@@ -999999999 +999999999 @@\n-a\n+b\n", "impossible line number"],
  ["@@ -1 +1 @@\n-a\n+b\n", "no --- and +++ file names"],
  ["diff --git a/x b/x\r--- a/x\r+++ b/x\r", "ends its lines with CR"],
  ["diff --cc x\n", "combined diff"],
])("refuses %j", async (patch, message) => {
  await expect(diffPatch(emptyCheckout(), patch, "the patch")).rejects.toThrow(message);
});
