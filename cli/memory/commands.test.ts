import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { MEMORY_PATH } from "@riffle/engine/policy/memory";
import { memorySlot, updateMemory } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { rememberRepository } from "@riffle/runtime/records/repositories";
import { afterAll, beforeEach, expect, it, vi } from "vitest";
import { gitFolder, removeScratchFolders, scratchFolder } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { localData } from "../local/workspace.ts";
import { updateMemoryFile } from "./memory-file.ts";

const FINGERPRINT = "0123456789abcdef";
const add = (root: string, ...more: string[]) =>
  riffle(
    "suppression",
    "add",
    root,
    "--fingerprint",
    FINGERPRINT,
    "--feedback",
    "wont_fix",
    "--rationale",
    "By design",
    ...more,
  );
const textOf = (root: string) => readFileSync(join(root, MEMORY_PATH), "utf8");
const entriesOf = (root: string) => JSON.parse(textOf(root)).entries;

beforeEach(() => void vi.stubEnv("RIFFLE_DATA_DIR", scratchFolder()));
afterAll(() => {
  vi.unstubAllEnvs();
  removeScratchFolders();
});

it("hides a local review's finding until the suppression is removed", async () => {
  const { root, write } = gitFolder({ "a.test.js": "it('adds', run);\n" });
  write({ "a.test.js": "it.only('adds', run);\n" });
  const found = async () =>
    JSON.parse((await riffle("review", root, "--dry-run", "--output", "json")).stdout).findings;
  const [{ fingerprint, title }] = await found();
  await add(
    root,
    "--fingerprint",
    fingerprint,
    "--feedback",
    "accepted_risk",
    "--pr",
    "7",
    "--expires",
    "30d",
  );
  expect(entriesOf(root)).toMatchObject([
    {
      type: "suppression",
      content: "By design",
      context: { fingerprint, title, path: "a.test.js", sourcePR: 7 },
    },
  ]);
  expect(await found()).toEqual([]);
  expect((await riffle("suppression", "list", root)).stdout).toMatch(
    /accepted_risk.*a\.test\.js.*until.*By design/s,
  );
  await riffle("suppression", "remove", fingerprint, root);
  expect(await found()).toHaveLength(1);
  expect((await riffle("suppression", "list", root)).stdout).not.toContain(fingerprint);
});

it.each([
  ["--fingerprint", "0123"],
  ["--feedback", "meh"],
  ["--rationale", " "],
  ["--scope", "team"],
  ["--severity", "P0"],
  ["--pr", "1.5"],
  ["--duplicate-of", "x"],
  ["--expires", "2001-01-01"],
  ["--files", "../a.js"],
])("refuses %s %s and writes nothing", async (flag, value) => {
  const root = scratchFolder();
  await expect(add(root, flag, value)).rejects.toThrow(`${flag}: expected`);
  expect(existsSync(join(root, ".riffle"))).toBe(false);
});

it.each([
  ["newer", '{"version": "2", "entries": []}', /version "1" only/],
  ["broken", '{"entries": [{"id": "a"', /not valid JSON/],
  ["mistyped", '{"entries": [{"id": "a", "type": "adr", "expiresAt": "soon"}]}', /expiresAt/],
  ["Latin-1", Buffer.from('{"note": "café"}', "latin1"), /UTF-8/],
])("leaves a %s file as it is", async (_, content, message) => {
  const { root, write } = gitFolder();
  write({ [MEMORY_PATH]: content });
  await expect(add(root)).rejects.toThrow(message);
  expect(readFileSync(join(root, MEMORY_PATH))).toEqual(Buffer.from(content));
});

it("writes through no symbolic link", async () => {
  const [root, elsewhere] = [scratchFolder(), scratchFolder()];
  symlinkSync(elsewhere, join(root, ".riffle"));
  await expect(add(root)).rejects.toThrow("symbolic link");
});

it("keeps a file's comments, line ends and foreign entries", async () => {
  const foreign =
    '\t\t{\r\n\t\t\t"id": "x",\r\n\t\t\t"type": "poll",\r\n\t\t\t"status": null,\r\n\t\t\t"votes": 12345678901234567890\r\n\t\t}';
  const { root, write } = gitFolder();
  write({
    [MEMORY_PATH]: `{\r\n\t// Ours\r\n\t"version": 1,\r\n\t"entries": [\r\n${foreign},\r\n\t]\r\n}\r\n`,
  });
  await add(root);
  await add(root, "--feedback", "accepted_risk");
  expect(textOf(root)).toContain(`// Ours\r\n\t"version": 1,\r\n\t"entries": [\r\n${foreign},`);
  expect(textOf(root)).not.toMatch(/[^\r]\n/);
  const { entries } = JSON.parse((await riffle("memory", "list", "--path", root, "--output", "json")).stdout);
  expect(entries).toMatchObject([{ id: "x" }, { context: { feedbackType: "accepted_risk" } }]);
});

it("reads a type and a status however they are typed", async () => {
  const { root, write } = gitFolder();
  const entry = { id: "typed", type: "Suppression ", status: "ACTIVE", expiresAt: null, context: null };
  write({ [MEMORY_PATH]: `\ufeff${JSON.stringify({ entries: [entry] })}` });
  expect((await riffle("suppression", "list", root)).stdout).toContain("typed");
});

it("starts a new file from River Review's entries", async () => {
  const { root, write } = gitFolder();
  write({
    ".river/memory/index.json": '{"entries": [{"id": "old", "type": "suppression", "content": "Fine"}]}',
  });
  await add(root);
  expect(entriesOf(root)).toMatchObject([{ id: "old", metadata: { source: "river-review" } }, {}]);
});

it("keeps the entries of writers that run at once", async () => {
  const root = scratchFolder();
  const entry = (id: string) => ({ id, type: "adr", content: id, metadata: {} });
  await Promise.all(
    [..."abcdefgh"].map((id) => updateMemoryFile(root, (entries) => [...entries, entry(id)])),
  );
  expect(entriesOf(root)).toHaveLength(8);
});

it("copies entries both ways, and revives none that either side removed", async () => {
  const { root, git } = gitFolder();
  git("remote", "add", "origin", "git@example.com:acme/shop.git");
  const { store } = localData(root);
  const repository = { forge: "github", id: "1", path: "acme/shop" } as const;
  await rememberRepository(store, repository, Date.now());
  await updateMemory(store, repository, () => [
    { id: "d-1", type: "decision", content: "Tabs", metadata: {} },
  ]);
  await add(root);
  expect((await riffle("memory", "list", "acme/shop", "--path", root)).stdout).toMatch(/By design.*Tabs/s);

  await riffle("memory", "import", "--path", root);
  await riffle("suppression", "remove", FINGERPRINT, root);
  await riffle("memory", "export", "acme/shop", "--path", root);
  expect(entriesOf(root)).toMatchObject([{ status: "archived" }, { id: "d-1" }]);
  expect((await readRecord(store, memorySlot(repository))).entries).toMatchObject([
    { id: "d-1" },
    { status: "active" },
  ]);
});

it("names a stored review that it could not search for the finding", async () => {
  const { root } = gitFolder({ "a.js": "1\n" });
  const { store, repo } = localData(root);
  await store.put(`artifacts/local/${repo.id}/main/20300101-000000000-00000000.json`, Buffer.from("{"));
  expect((await add(root)).stderr).toMatch(/left out: .* is not JSON/);
});
