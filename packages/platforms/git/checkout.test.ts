import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { loadChange } from "@riffle/engine/change/load";
import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import { decodeText } from "@riffle/engine/text/lines";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { gitFolder, removeScratchFolders, scratchFolder } from "../../../test/support/git-folder.ts";
import { openCheckout } from "./checkout.ts";
import { diffCommits } from "./diff.ts";
import { gitRepository } from "./repository.ts";

afterAll(removeScratchFolders);

const snapshots = scratchFolder();
const open = (path) => openCheckout(path, () => snapshots);
const diffOf = async (path, range?) => (await open(path)).diff(range);
const outline = (diff) => diff.files.map((file) => `${file.status} ${file.kind ?? "text"} ${file.path}`);
const numbered = Array.from({ length: 20 }, (_, line) => `line ${line}\n`).join("");
const contents = (root) =>
  readdirSync(root, { recursive: true })
    .filter((path) => statSync(join(root, path)).isFile())
    .map((path) => [path, readFileSync(join(root, path), "hex")]);

test("reports every kind of change since the merge base, each with its own patch", async () => {
  const repo = gitFolder({ "old.txt": numbered, "run.sh": "x\n", gone: "g\n", "to-link": "t\n", z: "1\n" });
  repo.git("checkout", "-qb", "work");
  repo.write({ "old.txt": null, gone: null, "to-link": null, "né w\n.txt": `${numbered}more\n` });
  chmodSync(join(repo.root, "run.sh"), 0o755);
  symlinkSync("z", join(repo.root, "to-link"));
  repo.commit({ "blob.bin": new Uint8Array([0, 1]), z: "diff --git a b\n" }, "Rework\n\nBecause.");
  repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},module`);
  repo.git("commit", "-qm", "Add a module");
  repo.git("checkout", "-q", "main");
  repo.commit({ "later.txt": "only on main\n" });

  const diff = await diffCommits(repo.root, "main", "work");
  expect(outline(diff)).toEqual([
    "added binary blob.bin",
    "removed text gone",
    "added submodule module",
    "renamed text né w\n.txt",
    "modified text run.sh",
    "modified symlink to-link",
    "modified text z",
  ]);
  expect(diff.files.at(-1).patch).toBe("@@ -1 +1 @@\n-1\n+diff --git a b\n");
  expect(diff).toMatchObject({ title: "Rework", description: "Because." });
});

test("covers committed, staged and untracked work, and can read it in a later run", async () => {
  const repo = gitFolder({ "src/a.js": "a\n", ".gitignore": "*.log\n", file: "f\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit({ "committed.js": "c\n" });
  repo.write({ "staged.js": "s\n" });
  repo.git("add", "staged.js");
  repo.git("update-index", "--split-index");
  repo.write({ file: null });
  repo.write({
    "src/a.js": "b\n",
    "file/new.js": "u\n",
    "x.log": "-",
    mine: "-",
    ".git/info/exclude": "mine\n",
  });
  const untouched = contents(repo.root);

  const diff = await diffOf(join(repo.root, "src"));
  expect(diff.files.map((file) => file.path)).toEqual([
    "committed.js",
    "file",
    "file/new.js",
    "src/a.js",
    "staged.js",
  ]);
  expect(contents(repo.root)).toEqual(untouched);
  expect((await diffOf(repo.root)).head).toBe(diff.head);

  repo.write({ "src/a.js": "c\n" });
  const earlier = await (await open(repo.root)).repository.read(diff.head, ["src/a.js"]);
  expect(decodeText(earlier.get("src/a.js"))).toBe("b\n");
});

test("runs none of the repository's programs and ignores its settings", async () => {
  const repo = gitFolder({
    "é.js": "one\ntwo\n",
    "crlf.js": "one\r\n",
    ".gitattributes": "*.js filter=x diff=x\n",
  });
  const ran = join(scratchFolder(), "ran");
  for (const key of ["filter.x.clean", "diff.x.textconv", "diff.external", "core.fsmonitor"]) {
    repo.git("config", key, `touch ${ran}; cat`);
  }
  for (const key of ["diff.noprefix", "diff.x.binary", "core.autocrlf"]) repo.git("config", key, "true");
  repo.git("config", "color.ui", "always");
  repo.write({ "é.js": "one\r\n2\r\n", "crlf.js": "one\r\ntwo\r\n" });

  expect((await diffOf(repo.root)).files.map(({ path, patch }) => [path, patch])).toEqual([
    ["crlf.js", "@@ -1 +1,2 @@\n one\r\n+two\r\n"],
    ["é.js", "@@ -1,2 +1,2 @@\n one\n-two\n+2\n"],
  ]);
  expect(existsSync(ran)).toBe(false);
});

test("lists encrypted and oversized files without copying them", async () => {
  const repo = gitFolder({ ".gitattributes": "vault filter=git-crypt\n" });
  repo.write({ vault: "plain text\n", huge: "x".repeat(MAX_FILE_BYTES + 1) });
  const checkout = await open(repo.root);
  const diff = await checkout.diff();
  expect(outline(diff)).toEqual(["added binary huge", "added binary vault"]);
  expect(await checkout.repository.list(diff.head, "", "all")).toHaveLength(1);
});

test("works with no commits, in a linked work tree and on unpushed commits", async () => {
  const repo = gitFolder();
  repo.write({ "a.js": "a\n" });
  expect(outline(await diffOf(repo.root))).toEqual(["added text a.js"]);

  repo.commit({});
  expect(outline(await diffOf(repo.root))).toEqual([]);
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.commit({ "b.js": "b\n" });
  expect(outline(await diffOf(repo.root))).toEqual(["added text b.js"]);

  const linked = join(scratchFolder(), "linked");
  repo.git("worktree", "add", "-qb", "side", linked);
  rmSync(join(linked, "a.js"));
  const diff = await diffOf(linked);
  expect([diff.branch, diff.baseName, ...outline(diff)]).toEqual(["side", "main", "removed text a.js"]);
});

test("reads a sparse checkout in the middle of a merge", async () => {
  const repo = gitFolder({ "in/a": "1\n", "out/b": "1\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit({ "in/a": "2\n" });
  repo.git("checkout", "-qb", "other", "main");
  repo.commit({ "in/a": "3\n" });
  repo.git("sparse-checkout", "set", "--sparse-index", "in");
  expect(() => repo.git("merge", "work")).toThrow();
  expect((await diffOf(repo.root)).files).toMatchObject([
    { path: "in/a", patch: expect.stringContaining("+<<<<<<<") },
  ]);
});

test("says what is wrong in one line", async () => {
  const repo = gitFolder({ a: "1\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit({ a: "2\n" });
  const shallow = join(scratchFolder(), "shallow");
  repo.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${repo.root}`, shallow);
  const single = join(scratchFolder(), "single");
  repo.git("clone", "-q", "--depth=1", `file://${repo.root}`, single);

  await expect(open(scratchFolder())).rejects.toThrow("is not in a git repository");
  await expect(diffOf(repo.root, { base: "--output=x" })).rejects.toThrow(
    "no branch, tag or commit is named",
  );
  await expect(diffOf(shallow)).rejects.toThrow("git fetch --unshallow");
  await expect(diffOf(single)).rejects.toThrow("--base");
});

test("reads a clone that lacks a blob", async () => {
  const repo = gitFolder({ "a/small": "1\n" });
  repo.commit({ "a/small": "2\n", "a/b/lost": numbered });
  const lost = repo.git("rev-parse", "HEAD:a/b/lost").trim();
  rmSync(join(repo.root, ".git/objects", lost.slice(0, 2), lost.slice(2)));
  const repository = gitRepository(join(repo.root, ".git"));
  const diff = await diffCommits(repo.root, "HEAD~1", "HEAD");

  expect((await loadChange(diff, repository)).files.map((file) => file.kind)).toEqual(["unreadable", "text"]);
  expect((await repository.list(diff.head, "a", "children")).map((entry) => entry.kind)).toEqual([
    "folder",
    "file",
  ]);
  expect([...(await repository.touchedPaths(await repository.ancestors(diff.head, 5))).values()]).toEqual([
    ["a/b/lost", "a/small"],
    ["a/small"],
  ]);
  expect((await repository.read("f".repeat(40), ["a/small"])).size).toBe(0);
  expect(await repository.differingPaths("f".repeat(40), diff.head)).toBeUndefined();
});

test("a clone of one branch has no base, unless that branch is main", async () => {
  const repo = gitFolder({ a: "1\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit({ a: "2\n" });
  repo.git("branch", "develop");
  repo.git("tag", "v1");
  const clone = (...options) => {
    const folder = scratchFolder();
    repo.git("clone", "-q", "--single-branch", ...options, repo.root, folder);
    return folder;
  };
  const fetched = gitFolder();
  fetched.git("remote", "add", "origin", repo.root);
  fetched.git("fetch", "-q", "origin", "work");
  fetched.git("checkout", "-q", "work");

  const baseless = [clone(), clone("--bare"), clone("-b", "develop"), clone("-b", "v1"), fetched.root];
  for (const folder of baseless) await expect(diffOf(folder)).rejects.toThrow(/cannot tell.*--base/);
  expect(outline(await diffOf(clone("-b", "main")))).toEqual([]);
  expect(outline(await diffOf(baseless[0], { base: "HEAD~1" }))).toEqual(["modified text a"]);
  expect(outline(await diffOf(baseless[0], { staged: true }))).toEqual([]);
});

test("a server's default branch is the base under any name, and a cloned folder's may be the work", async () => {
  const source = gitFolder({ a: "1\n" });
  source.git("checkout", "-qb", "development");
  source.commit({ unreleased: "u\n" });
  const folder = scratchFolder();
  source.git("clone", "-q", source.root, folder);
  expect(outline(await diffOf(folder))).toEqual(["added text unreleased"]);

  source.git("-C", folder, "remote", "set-url", "origin", "http://127.0.0.1/acme/shop.git");
  expect(outline(await diffOf(folder))).toEqual([]);
  source.git("-C", folder, "rm", "-q", "a");
  source.git("-C", folder, "commit", "-qm", "Not pushed");
  expect(outline(await diffOf(folder))).toEqual(["removed text a"]);
});

test("the staged change is the index against the last commit, whatever the work tree holds", async () => {
  const repo = gitFolder();
  repo.write({ a: "1\n" });
  repo.git("add", "a");
  expect(outline(await diffOf(repo.root, { staged: true }))).toEqual(["added text a"]);
  repo.commit({});
  repo.git("checkout", "-qb", "work");
  repo.commit({ committed: "c\n" });
  repo.write({ a: "2\n", promised: "p\n" });
  repo.git("add", "a");
  repo.git("add", "--intent-to-add", "promised");
  repo.write({ a: "1\n", untracked: "u\n" });
  const untouched = contents(repo.root);

  const checkout = await open(repo.root);
  expect((await checkout.diff({ staged: true })).files).toMatchObject([{ patch: "@@ -1 +1 @@\n-1\n+2\n" }]);
  expect(outline(await checkout.diff({ staged: true, base: "main" }))).toEqual([
    "modified text a",
    "added text committed",
  ]);
  expect(await checkout.stagedApart()).toEqual(["a"]);
  expect(contents(repo.root)).toEqual(untouched);
});

test("reads the index that a commit gives its hook, if it is this repository's", async () => {
  const [repo, other] = [gitFolder({ a: "1\n" }), gitFolder({ b: "1\n" })];
  repo.write({ a: "2\n" });
  repo.git("add", "a");
  const given = join(repo.root, ".git/next-index-1.lock");
  copyFileSync(join(repo.root, ".git/index"), given);
  repo.git("reset", "-q");
  vi.stubEnv("GIT_INDEX_FILE", given);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(outline(await diffOf(repo.root, { staged: true }))).toEqual(["modified text a"]);
  expect(outline(await diffOf(other.root, { staged: true }))).toEqual([]);
});

test("during a merge of main, only the branch's own work is the change", async () => {
  const repo = gitFolder({ both: numbered, clash: "1\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit({ mine: "m\n", both: `first\n${numbered}`, clash: "2\n" }, "Mine");
  repo.git("checkout", "-q", "main");
  repo.commit({ theirs: "t\n", both: `${numbered}last\n`, clash: "3\n" }, "Theirs");
  repo.git("checkout", "-q", "work");
  expect(() => repo.git("merge", "main")).toThrow();
  await expect(diffOf(repo.root, { staged: true })).rejects.toThrow("clash has an unresolved conflict");
  const unresolved = await diffOf(repo.root);
  repo.git("add", "clash");

  for (const diff of [
    unresolved,
    await diffOf(repo.root, { base: "main" }),
    await diffOf(repo.root, { staged: true }),
  ]) {
    expect(outline(diff)).toEqual(["modified text both", "modified text clash", "added text mine"]);
    expect(diff.files[0].patch).not.toContain("last");
    expect(diff.commitMessages).toEqual(["Mine"]);
  }
});

// Other systems refuse such names.
test.runIf(process.platform === "linux")(
  "reads files whose names are not UTF-8, and keeps them apart",
  async () => {
    const repo = gitFolder({ "é.js": "0\n" });
    const write = (name, text) => writeFileSync(Buffer.from(join(repo.root, name), "latin1"), text);
    const texts = async (range?) => {
      const checkout = await open(repo.root);
      const { files } = await loadChange(await checkout.diff(range), checkout.repository);
      return files.map(({ path, newLines }) => `${path} ${newLines}`);
    };
    write("caf\xe8.js", "1\n");
    write("caf\xe9.js", "2\n");
    expect(await texts()).toEqual(["caf%E8.js 1", "caf%E9.js 2"]);
    repo.commit({ "é.js": "é\n" });
    write("caf\xe9.js", "3\n");
    expect(await texts({ base: "HEAD~1" })).toEqual(["caf%E8.js 1", "caf%E9.js 3", "é.js é"]);
  },
);

test("a commit whose folder is lost does not pass for an empty one", async () => {
  const repo = gitFolder({ ".riffle.yaml": "gate: {}\n", "a/small": "1\n" });
  const [head, lost] = repo.git("rev-parse", "HEAD", "HEAD:a").split("\n");
  rmSync(join(repo.root, ".git/objects", lost.slice(0, 2), lost.slice(2)));
  await expect(gitRepository(repo.root).read(head, [".riffle.yaml"])).rejects.toThrow("cannot be listed");
});
