import { readdirSync } from "node:fs";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { caller, numbered } from "../support/forge-calls.ts";
import { commitFiles } from "./git/commits.ts";
import { diffCommits } from "./git/diff.ts";
import { Objects, runGit } from "./git/objects.ts";
import { startSimulator } from "./start.ts";

test("diffs made in process equal git's", () => {
  const [quick, real] = [true, false].map((isQuick) => {
    const objects = new Objects();
    const base = commitFiles(objects, undefined, { "a.b": numbered(), "a/é b": "x", empty: "" }, "One");
    const files = {
      "a.b": numbered({ 1: "", 20: "new\n" }),
      "a/é b": "x\n",
      empty: "y\r\n",
      bin: Uint8Array.of(0),
      added: "z\n",
    };
    const diffs = diffCommits(objects, base, commitFiles(objects, base, files, "Two"), isQuick);
    objects.remove();
    // Git ends a hunk's header with the line that looks like its function.
    return Object.fromEntries(
      diffs.map((file) => [file.path, { ...file, patch: file.patch?.replace(/ @@ .*/g, " @@") }]),
    );
  });
  expect(Object.keys(real!)).toHaveLength(5);
  expect(quick).toEqual(real);
});

describe.each(["github", "gitlab"] as const)("%s", async (forge) => {
  const simulator = await startSimulator(forge, { auth: "token" });
  const api = caller(simulator, simulator.issueToken());
  const CHANGE =
    forge === "github" ? "/repos/acme/shop-1/pulls/1" : "/projects/acme%2Fshop-1/merge_requests/1";
  const COMMENTS = forge === "github" ? "/repos/acme/shop-1/issues/1/comments" : `${CHANGE}/notes`;
  const open = () =>
    simulator
      .createRepository({ files: { "a.ts": numbered() } })
      .open({ files: { "a.ts": numbered({ 5: "five\n" }) } });
  beforeEach(simulator.reset);
  afterAll(simulator.close);

  test("a rebase merges within a file, and git accepts every object", () => {
    const change = open();
    const tip = change.repository.push({
      "a.ts": numbered({ 20: "twenty\n" }),
      "a/link": { symlink: "../a.ts" },
    });
    change.rebase();
    const git = (...args: string[]) => runGit(change.repository.gitDirectory(), args).toString();
    expect(git("show", "topic-1:a.ts")).toBe(numbered({ 5: "five\n", 20: "twenty\n" }));
    expect([change.base, git("merge-base", "main", "topic-1").trim()]).toEqual([tip, tip]);
    expect(git("fsck", "--strict", "--no-dangling")).toBe("");
  });

  test("a borrowed clone is read in place and never written", () => {
    const source = open().repository;
    const path = source.gitDirectory();
    const before = readdirSync(path, { recursive: true });
    const change = simulator.createRepository({ borrow: { path } }).open({ head: source.change(1).head });
    change.push({ "b.ts": "new\n" });
    expect(change.startThread({ path: "a.ts", line: 5 }, "Why?").text).toBe("five");
    expect(readdirSync(path, { recursive: true })).toEqual(before);
  });

  test("the API trails a push while the lag lasts", async () => {
    const change = open();
    const old = change.head;
    simulator.switches.lag = 1;
    change.push({ "b.ts": "new\n" });
    simulator.switches.lag = 0;
    const head = async () => api("GET", CHANGE).then(({ body }) => body.sha ?? body.head.sha);
    expect([await head(), await head()]).toEqual([old, change.head]);
  });

  test.each([
    ["none", 0, 0],
    ["applied", 1, 1],
    ["late", 0, 1],
  ] as const)("a failed write with the effect %s", async (effect, atOnce, later) => {
    const change = open();
    simulator.faults.add({ on: "write", status: 502, effect });
    expect((await api("POST", COMMENTS, { body: "One" })).status).toBe(502);
    expect(change.comments()).toHaveLength(atOnce);
    await simulator.faults.landLateWrites();
    expect(change.comments()).toHaveLength(later);
    expect(simulator.webhooks.pending.filter(({ own }) => own)).toHaveLength(later);
  });

  test("a hang-up drops the socket once", async () => {
    simulator.faults.add({ status: "hang-up" });
    await expect(fetch(`${simulator.url}/user`)).rejects.toThrow("fetch failed");
    expect((await api("GET", "/user")).status).toBe(200);
  });
});
