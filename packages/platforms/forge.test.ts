import { execFileSync } from "node:child_process";
import { loadChange } from "@riffle/engine/change/load";
import { RetryableError } from "@riffle/engine/errors";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { Simulator, Switches } from "../../test/simulators/simulator.ts";
import { startSimulator } from "../../test/simulators/start.ts";
import { AmbiguousWriteError, ForbiddenError } from "./forge.ts";
import { createForges } from "./forges.ts";
import { gitRepository } from "./git/repository.ts";

const numbered = (count, word = "line") =>
  Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");
const line = (kind, oldLine, newLine) => ({ kind, oldLine, newLine });
const threadAt = (body, end, start = end, path = "a.txt", oldPath = path) => ({
  body,
  anchor: { path, oldPath, start, end },
});
const AWKWARD = 'R&D/a b#?"é日本%20.txt';

describe.each([
  ["github", { selfHosted: true }],
  ["gitlab", { selfHosted: true }],
])("%s", (name, options) => {
  let sim: Simulator;
  let defaults: Switches;
  beforeAll(async () => {
    sim = await startSimulator(name, options);
    defaults = structuredClone(sim.switches);
  });
  beforeEach(() => {
    sim.reset();
    Object.assign(sim.switches, structuredClone(defaults));
  });
  afterAll(() => sim.close());

  const connect = (env = {}) => createForges(forgeSettings({ ...sim.env, ...env }));
  const count = (kind) => sim.requests.filter((request) => request.kind === kind).length;

  /** By default, line 5 of ten is replaced by two lines. */
  async function scene(
    before = { "a.txt": numbered(10) },
    after = { "a.txt": numbered(10).replace("line 5\n", "five\nsix\n") },
    opening = {},
  ) {
    const repository = sim.createRepository({ files: before });
    const pull = repository.open({ files: after, message: "Change things", ...opening });
    const forge = connect().open(repository.ref, "write");
    return { repository, pull, forge, number: pull.number, change: await forge.readChange(pull.number) };
  }

  describe("reading", () => {
    test("a fork's change, against the true merge base", async () => {
      const { repository, pull, forge } = await scene(undefined, undefined, {
        fork: true,
        labels: ["x"],
        title: "T",
      });
      const base = repository.tip();
      repository.push({ "later.txt": "later\n" });
      const change = await forge.readChange(pull.number);
      expect(change).toMatchObject({
        state: "open",
        fromFork: true,
        head: pull.head,
        labels: ["x"],
        author: { login: "author" },
      });
      const diff = await forge.readDiff(change);
      expect(diff).toMatchObject({ base, head: pull.head, title: "T", commitMessages: ["Change things"] });
      expect(diff.files).toMatchObject([
        { path: "a.txt", status: "modified", patch: expect.stringContaining("+five") },
      ]);
      expect(await forge.readBranch()).toEqual({
        name: repository.defaultBranch,
        commit: repository.tip(),
        protected: true,
      });
    });

    test("a merged change still has its files", async () => {
      const { pull, forge } = await scene();
      pull.merge();
      const change = await forge.readChange(pull.number);
      expect(change.state).toBe("closed");
      expect((await forge.readDiff(change)).files).toHaveLength(1);
    });

    test("every kind of file", async () => {
      sim.switches.maxPatchBytes = 2000;
      const { forge, change } = await scene(
        {
          "old.txt": numbered(30),
          "gone.txt": "x\n",
          "run.sh": "ls\n",
          turns: "text\n",
          "big.txt": numbered(300, "was"),
        },
        {
          "old.txt": null,
          "new.txt": numbered(31),
          "gone.txt": null,
          "run.sh": { executable: "ls\n" },
          turns: { symlink: "run.sh" },
          "big.txt": numbered(300, "now"),
          "data.bin1": Uint8Array.of(0, 1, 2),
          "docs/link": { symlink: "../run.sh" },
          vendor: { submodule: "1".repeat(40) },
          "one-line.txt": "no newline",
          [AWKWARD]: "odd\n",
        },
      );
      const diff = await forge.readDiff(change);
      expect(diff.files.find(({ path }) => path === "big.txt").patch).toBeUndefined();
      const { files } = await loadChange(diff, forge.repository);
      expect(
        Object.fromEntries(
          files.map((file) => [file.path, `${file.status} ${file.kind} +${file.additions}`]),
        ),
      ).toEqual({
        "new.txt": "renamed text +1",
        "gone.txt": "removed text +0",
        "run.sh": "modified text +0",
        turns: "modified text +1",
        "big.txt": "modified text +300",
        "data.bin1": "added binary +0",
        "docs/link": "added text +1",
        vendor: "added submodule +0",
        "one-line.txt": "added text +1",
        [AWKWARD]: "added text +1",
      });
    });

    test("all files of a change that is past the forge's cap", async () => {
      sim.switches.maxFiles = 120;
      const many = Object.fromEntries(
        Array.from({ length: 310 }, (_, at) => [`src/${at % 3}/${at}.txt`, `${at}\n`]),
      );
      const { forge, change } = await scene(
        { "z/moved.txt": numbered(9), "z/mode": "m\n", "z/was-file": "f\n", "same/a": "a\n" },
        {
          ...many,
          "z/moved.txt": null,
          "z/here.txt": numbered(9),
          "z/mode": { executable: "m\n" },
          "z/was-file": null,
          "z/link": { symlink: "mode" },
        },
      );
      const { files } = await forge.readDiff(change);
      expect(files).toHaveLength(314);
      expect(
        files.filter(({ path }) => path.startsWith("z/")).sort((a, b) => a.path.localeCompare(b.path)),
      ).toMatchObject([
        { path: "z/here.txt", oldPath: "z/moved.txt", status: "renamed" },
        { path: "z/link", status: "added", kind: "symlink" },
        { path: "z/mode", status: "modified" },
        { path: "z/was-file", status: "removed" },
      ]);
    });

    test("every page from the configured host, when a proxy lets the server's own address into the links", async () => {
      const many = Object.fromEntries(Array.from({ length: 321 }, (_, at) => [`src/${at}.txt`, `${at}\n`]));
      const { repository, change } = await scene(undefined, many);
      let rewritten = 0;
      async function throughProxy(url, init) {
        expect(new URL(url).origin).toBe(new URL(sim.url).origin);
        const { body, status, headers } = await sim.fetch(url, init);
        const link = headers.get("link")?.replace(/<[^?]*/g, "<http://127.0.0.1:2/inner/repositories/7/list");
        if (link) rewritten++;
        return new Response(body, {
          status,
          headers: { ...Object.fromEntries(headers), ...(link && { link }) },
        });
      }
      const forge = createForges({ ...forgeSettings(sim.env), fetch: throughProxy }).open(
        repository.ref,
        "read",
      );
      expect((await forge.readDiff(change)).files).toHaveLength(321);
      expect(await forge.repository.list(change.head, "src", "children")).toHaveLength(321);
      expect(rewritten).toBeGreaterThan(2);
    });

    test("exact bytes, whatever GraphQL does to them", async () => {
      const files = {
        "latin.txt": Buffer.from("café\n", "latin1"),
        "bom.txt": Buffer.from("\ufeffa\r\n"),
        "long.txt": Buffer.from(numbered(60_000)),
        empty: Buffer.alloc(0),
        [AWKWARD]: Buffer.from("odd\n"),
      };
      const { repository, forge } = await scene({
        ...files,
        link: { symlink: "bom.txt" },
        sub: { submodule: "1".repeat(40) },
      });
      const read = await forge.repository.read(repository.tip(), [
        ...Object.keys(files),
        "link",
        "sub",
        "R&D",
        "absent",
      ]);
      const expected = { ...files, link: Buffer.from("bom.txt") };
      expect([...read.keys()]).toEqual(Object.keys(expected));
      for (const [path, bytes] of read) expect(expected[path].equals(bytes), path).toBe(true);
      expect((await forge.repository.read("f".repeat(40), ["empty"])).size).toBe(0);
    });

    test("trees, archives and history agree with git", async () => {
      sim.switches.maxTreeEntries = 3;
      const longPath = `src/${"deep/".repeat(30)}x.txt`;
      const { repository, pull, forge } = await scene({
        "a.txt": "a\n",
        [longPath]: "x\n",
        [AWKWARD]: "b\n",
        link: { symlink: "a.txt" },
      });
      const git = (...words) =>
        execFileSync("git", ["-C", repository.gitDirectory(), ...words], { encoding: "utf8" })
          .split("\0")
          .filter(Boolean)
          .sort();
      const [base, files] = [repository.tip(), forge.repository];
      const tip = repository.push({ [AWKWARD]: null, "moved.txt": "b\n" });

      const all = await files.list(base, "", "all");
      expect(all.map(({ path }) => path).sort()).toEqual(git("ls-tree", "-rtz", "--name-only", base));
      expect(await files.list(base, "R&D", "children")).toMatchObject([{ path: AWKWARD, kind: "file" }]);
      expect(await files.list(base, "absent", "all")).toEqual([]);

      const streamed = [];
      for await (const { path, bytes } of files.stream(base, (path) => path !== "a.txt"))
        streamed.push([path, `${bytes}`]);
      expect(streamed).toEqual([
        [AWKWARD, "b\n"],
        [longPath, "x\n"],
      ]);

      for (const [from, to] of [
        [base, tip],
        [tip, base],
        [pull.head, tip],
      ]) {
        expect((await files.differingPaths(from, to)).sort()).toEqual(
          git("diff", "-z", "--name-only", "--no-renames", from, to),
        );
      }
      expect(await files.differingPaths("f".repeat(40), tip)).toBeUndefined();
      expect(await files.ancestors(tip, 5)).toEqual([tip, base]);
      expect((await files.touchedPaths([tip])).get(tip).sort()).toEqual([AWKWARD, "moved.txt"]);
    });

    test("the commits that touched a file, as git gives them", async () => {
      const odd = ":(top)app/[id]*.ts";
      const { repository, forge } = await scene({ [odd]: "1\n", "app/i.ts": "1\n" });
      const start = repository.tip();
      const second = repository.push({ [odd]: "2\n" }, { message: "Second  one\n\nWhy" });
      const tip = repository.push({ "app/i.ts": "2\n" });
      repository.push({ [odd]: "3\n" });
      for (const files of [forge.repository, gitRepository(repository.gitDirectory())]) {
        expect(await files.commitsTouching(tip, odd, 5)).toEqual([
          { id: second, date: "2023-11-14T22:15:20.000Z", message: "Second  one\n\nWhy" },
          { id: start, date: "2023-11-14T22:14:20.000Z", message: "Start" },
        ]);
        sim.requests.length = 0;
        expect(await files.commitsTouching(tip, odd, 1)).toMatchObject([{ id: second }]);
        expect(count("read")).toBeLessThanOrEqual(1);
        expect(await files.commitsTouching(tip, "absent", 5)).toEqual([]);
        expect(await files.commitsTouching("f".repeat(40), odd, 5)).toEqual([]);
      }
    });

    test.each([true, false])("a repository's default commit, and that public is %s", async (isPublic) => {
      const repository = sim.createRepository({ public: isPublic, defaultBranch: "trunk" });
      const tip = repository.push({ "b.txt": "b\n" });
      const forge = connect().open(repository.ref, "read");
      expect([await forge.readDefaultCommit(), await forge.isPublic()]).toEqual([tip, isPublic]);
      expect(count("read")).toBe(2);
    });

    test("each account's role, asked for once", async () => {
      const { forge } = await scene();
      const roleOf = (login) => forge.roleOf({ id: String(sim.user(login).id), login, isBot: false });
      const roles = {
        owner: "maintainer",
        maintainer: "maintainer",
        author: "member",
        reader: "outsider",
        outsider: "outsider",
      };
      sim.requests.length = 0;
      for (const _ of [1, 2])
        expect(await Promise.all(Object.keys(roles).map(roleOf))).toEqual(Object.values(roles));
      expect(count("read")).toBe(5);
      expect(await forge.roleOf({ id: "99999", login: "deleted", isBot: false })).toBe("outsider");
    });

    test("the open changes at a commit: forks and drafts, but none that is closed or has moved on", async () => {
      const { repository, pull, forge } = await scene();
      const { head } = pull;
      const twins = [{ draft: true }, { fork: true, by: "outsider" }].map((how) =>
        repository.open({ head, ...how }),
      );
      repository.open({ head }).close();
      repository.open({ head }).push({ "b.txt": "b\n" });
      repository.open({ files: { "c.txt": "c\n" } });
      sim.requests.length = 0;
      const found = await forge.listChangesAt(head);
      expect(found.map(({ number }) => number).sort()).toEqual([pull, ...twins].map(({ number }) => number));
      expect(count("read")).toBe(1);
      expect(await forge.listChangesAt("f".repeat(40))).toEqual([]);

      for (let more = 0; more < 100; more++) repository.open({ head });
      expect(await forge.listChangesAt(head)).toHaveLength(103);
    });

    test("who last added a label", async () => {
      const { pull, forge, number } = await scene(undefined, undefined, { labels: ["first"] });
      const labeller = async (label) => (await forge.readLabeller(number, label))?.login;
      pull.label("skip", { by: "maintainer" });
      pull.label("skip", { by: "author" });
      expect(await Promise.all(["first", "skip", "never"].map(labeller))).toEqual([
        "author",
        "maintainer",
        undefined,
      ]);
      pull.unlabel("skip", { by: "maintainer" });
      expect(await labeller("skip")).toBeUndefined();
      for (let more = 0; more < 100; more++) pull.label(`other-${more}`, { by: "maintainer" });
      pull.label("skip", { by: "colleague" });
      expect(await labeller("skip")).toBe("colleague");
    });

    test("repositories and open changes", async () => {
      const { repository, forge, number } = await scene();
      expect(await connect().find(name, repository.ref.path)).toEqual(repository.ref);
      expect(await connect().listRepositories(repository.ref.forge, new Date(Date.now() - 60_000))).toEqual([
        repository.ref,
      ]);
      expect(await forge.listOpenChanges(new Date(0))).toMatchObject([{ number }]);
      expect(await forge.listOpenChanges(new Date(Date.now() + 60_000))).toEqual([]);
    });

    test("every page of a discussion", async () => {
      const { pull, forge, number } = await scene();
      const threads = Array.from({ length: 101 }, (_, at) =>
        pull.startThread({ path: "a.txt", line: 5 }, `t${at}`),
      );
      for (let at = 0; at < 25; at++) pull.reply(threads[100], `r${at}`);
      pull.comment("hello");
      const discussion = await forge.readDiscussion(number);
      expect(discussion.threads).toHaveLength(101);
      expect(discussion.threads[100].comments).toHaveLength(26);
      expect(discussion.comments).toMatchObject([
        { body: "hello", own: false, author: { login: "maintainer" } },
      ]);
    });
  });

  describe("writing", () => {
    test("threads land on added, removed and unchanged lines, ranges and renamed files", async () => {
      const edited = numbered(30).replace("line 5\n", "five\nsix\n");
      const { pull, forge, change } = await scene(
        { "old.txt": numbered(30) },
        { "old.txt": null, [AWKWARD]: edited },
      );
      const at = (body, end, start) => threadAt(body, end, start, AWKWARD, "old.txt");
      const threads = [
        at("added\nwith & two lines", line("added", 6, 5)),
        at("removed", line("removed", 5, 5)),
        at("context", line("context", 6, 7)),
        at("range", line("added", 6, 6), line("context", 4, 4)),
      ];
      expect(await forge.postThreads(change, threads)).toEqual({ refused: [] });
      expect(pull.threads()).toMatchObject([
        { path: AWKWARD, text: "five", comments: [{ body: "added\nwith & two lines", own: true }] },
        { side: "old", text: "line 5" },
        { text: "line 6" },
        { startLine: 4, line: 6 },
      ]);
    });

    test("a bad anchor is refused alone, past a pending review", async () => {
      const { pull, forge, change } = await scene();
      pull.leavePendingReview();
      const bad = threadAt("bad", line("added", 90, 90));
      const threads = [threadAt("a", line("added", 6, 5)), bad, threadAt("b", line("added", 6, 6))];
      expect(await forge.postThreads(change, threads)).toEqual({ refused: [bad] });
      expect(pull.threads().map(({ comments }) => comments[0].body)).toEqual(["a", "b"]);
    });

    test("a comment's life: reply, react, edit, resolve, reopen, delete", async () => {
      const { pull, forge, change, number } = await scene();
      await forge.postThreads(change, [threadAt("finding", line("added", 6, 5))]);
      await forge.postComment(number, "summary");
      const {
        threads: [thread],
        comments: [summary],
      } = await forge.readDiscussion(number);
      await forge.reply(number, thread, "reply");
      await forge.editComment(number, thread.comments[0], "finding 2");
      await forge.editComment(number, summary, "summary 2");
      await forge.setResolved(number, thread, true);
      pull.react(thread.comments[0], "up");

      const after = await forge.readDiscussion(number);
      expect(after).toMatchObject({
        comments: [{ body: "summary 2", own: true, editable: true }],
        threads: [
          {
            resolved: true,
            resolvedByUs: true,
            comments: [{ body: "finding 2" }, { body: "reply", own: true }],
          },
        ],
      });
      expect(await forge.readReactions(number, after.threads[0].comments[0])).toEqual({
        up: 1,
        down: 0,
        downBy: [],
      });

      await forge.setResolved(number, thread, false);
      pull.resolve(pull.threads()[0]);
      for (const _ of [1, 2]) await forge.deleteComment(number, summary);
      expect(await forge.readDiscussion(number)).toMatchObject({
        comments: [],
        threads: [
          { resolved: true, resolvedByUs: false, resolvedByPush: false, resolvedBy: { login: "maintainer" } },
        ],
      });
    });

    test("a reply to a resolved thread does not change who resolved it", async () => {
      const { pull, forge, change, number } = await scene();
      await forge.postThreads(change, [threadAt("finding", line("added", 6, 5))]);
      const read = async () => (await forge.readDiscussion(number)).threads[0];
      const thread = await read();

      await forge.setResolved(number, thread, true);
      pull.reply(thread, "Thanks");
      expect(await read()).toMatchObject({ resolved: true, resolvedByUs: true });

      pull.unresolve(thread);
      expect(await read()).toMatchObject({ resolved: false, resolvedBy: undefined, resolvedByUs: false });

      pull.resolve(thread, { by: "colleague" });
      await forge.reply(number, thread, "Noted");
      expect(await read()).toMatchObject({
        resolved: true,
        resolvedByUs: false,
        resolvedBy: { login: "colleague" },
      });
    });

    test("a gate is one check, however often it is set", async () => {
      const { repository, pull, number } = await scene();
      for (const state of ["running", "running", "failure", "failure"]) {
        await connect()
          .open(repository.ref, "write")
          .setCheck({ head: pull.head, number, state, title: "t", summary: "s", gate: true });
      }
      expect(pull.checks().at(-1)).toMatchObject({ name: "Riffle", state: "failure" });
      expect(pull.checks().filter(({ state }) => state === "running")).toEqual([]);
    });

    test("a job that may only read writes nothing", async () => {
      const { repository, number } = await scene();
      await expect(connect().open(repository.ref, "read").postComment(number, "x")).rejects.toThrow(
        ForbiddenError,
      );
      expect(count("write")).toBe(0);
    });
  });

  describe("faults", () => {
    test.each([502, "hang-up"])(
      "a write that ends in %s is sent once and reported as ambiguous",
      async (status) => {
        const { pull, forge, number } = await scene();
        sim.faults.add({ on: "write", status, effect: "applied" });
        await expect(forge.postComment(number, "once")).rejects.toThrow(AmbiguousWriteError);
        expect(pull.comments()).toHaveLength(1);
      },
    );

    test("a failed read is repeated, and a short throttle waited out", async () => {
      const { pull, forge, number } = await scene();
      sim.faults.add({ on: "read", status: 503 });
      expect((await forge.readDiscussion(number)).comments).toEqual([]);
      sim.faults.add({ on: "write", status: "rate-limit", retryAfterSeconds: 0 });
      await forge.postComment(number, "once");
      expect(pull.comments()).toHaveLength(1);
    });

    test("a long throttle is handed on with its wait", async () => {
      const { forge, number } = await scene();
      sim.faults.add({ status: "rate-limit", retryAfterSeconds: 600, times: 9 });
      for (const call of [() => forge.postComment(number, "x"), () => forge.readDiscussion(number)]) {
        const error = await call().catch((thrown) => thrown);
        expect(error).toBeInstanceOf(RetryableError);
        expect(error).not.toBeInstanceOf(AmbiguousWriteError);
        expect(error.retryAfterMs).toBeGreaterThan(590_000);
      }
    });
  });

  test("a warm job's calls stay within the budget", async () => {
    const { repository, pull, number } = await scene();
    const forges = connect();
    async function job() {
      const forge = forges.open(repository.ref, "write");
      const change = await forge.readChange(number);
      const diff = await forge.readDiff(change);
      await Promise.all([
        forge.readBranch(change.targetBranch),
        forge.roleOf(change.author),
        forge.readDiscussion(number),
      ]);
      await Promise.all([diff.base, diff.head].map((commit) => forge.repository.read(commit, ["a.txt"])));
      await Promise.all([forge.readBranch(), forge.repository.differingPaths(diff.base, diff.head)]);
      await forge.postComment(number, pull.head);
    }
    await job();
    sim.requests.length = 0;
    await job();
    expect({ read: count("read"), write: count("write"), auth: count("auth") }).toEqual({
      read: 6,
      write: 1,
      auth: 0,
    });
  });
});
