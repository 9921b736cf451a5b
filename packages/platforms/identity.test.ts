import { forgeSettings } from "@riffle/runtime/settings/forges";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../../test/simulators/start.ts";
import { ForbiddenError } from "./forge.ts";
import { createForges } from "./forges.ts";

async function scene(name, options = {}) {
  const sim = await startSimulator(name, { listen: false, ...options });
  onTestFinished(() => sim.close());
  const repository = sim.createRepository({ files: { "a.txt": "a\n" } });
  const pull = repository.open({ files: { "a.txt": "b\n" } });
  const open = (env = {}, access = "write") =>
    createForges({ ...forgeSettings({ ...sim.env, ...env }), fetch: sim.fetch }).open(repository.ref, access);
  const check = { head: pull.head, number: pull.number, state: "failure", title: "t", summary: "s" };
  return { sim, repository, pull, open, check, number: pull.number };
}

test("an App's tokens cover one repository, and write contents only to resolve", async () => {
  const { sim, repository, pull, open, number } = await scene("github");
  pull.startThread({ path: "a.txt", line: 1 }, "x");
  const forge = open();
  const { threads } = await forge.readDiscussion(number);
  await forge.postComment(number, "x");
  await forge.setResolved(number, threads[0], true);
  const grants = [
    { metadata: "read", contents: "read", pull_requests: "read" },
    { metadata: "read", pull_requests: "write" },
    { metadata: "read", contents: "write", pull_requests: "write" },
  ];
  expect(sim.requests.filter(({ kind }) => kind === "auth").map(({ body }) => JSON.parse(body))).toEqual(
    grants.map((permissions) => ({ permissions, repository_ids: [Number(repository.ref.id)] })),
  );

  sim.switches.permissions.contents = "read";
  await expect(open().setResolved(number, threads[0], false)).rejects.toThrow(ForbiddenError);
});

test("a cached App token that GitHub turns down is renewed", async () => {
  let now = Date.now();
  const { sim, open, number } = await scene("github", { now: () => now });
  const forge = open();
  await forge.readChange(number);
  now += 1000;
  sim.faults.add({ on: "read", status: 401 });
  expect((await forge.readChange(number)).number).toBe(number);
  expect(sim.requests.filter(({ kind }) => kind === "auth")).toHaveLength(2);
});

test("a GitHub token knows its comments without /user, and gates with a status", async () => {
  const { sim, pull, open, check, number } = await scene("github", { auth: "token" });
  await open().postComment(number, "ours");
  pull.comment("theirs");
  expect((await open().readDiscussion(number)).comments.map(({ own }) => own)).toEqual([true, false]);
  expect(sim.requests.map(({ path }) => path)).not.toContain("/user");

  await open().setCheck({ ...check, gate: false });
  expect(pull.checks()).toEqual([]);
  await open().setCheck({ ...check, gate: true });
  expect(pull.checks()).toMatchObject([{ state: "failure" }]);
});

test("an App knows its comments by its account's id, and asks for that once", async () => {
  const { sim, repository, pull, number } = await scene("github", { hideAppViewer: true });
  const forges = createForges({ ...forgeSettings(sim.env), fetch: sim.fetch });
  await forges.open(repository.ref, "write").postComment(number, "ours");
  pull.comment("another bot's", { by: "dependency-bot" });
  for (const _ of [1, 2]) {
    expect((await forges.open(repository.ref, "read").readDiscussion(number)).comments).toMatchObject([
      { own: true, editable: true },
      { own: false, editable: false },
    ]);
  }
  expect(sim.requests.filter(({ path }) => path === "/app")).toHaveLength(1);
});

test("so does a bot's token, as a workflow has", async () => {
  const { sim, pull, open, number } = await scene("github", { hideAppViewer: true });
  const env = { GITHUB_APP_ID: "", GITHUB_PRIVATE_KEY: "", GITHUB_TOKEN: sim.issueToken() };
  await open(env).postComment(number, "ours");
  pull.comment("another bot's", { by: "dependency-bot" });
  expect((await open(env).readDiscussion(number)).comments.map(({ editable }) => editable)).toEqual([
    true,
    false,
  ]);
});

test("a failed look-up of the App's account is not taken for 'none of these is ours'", async () => {
  const { sim, open, number } = await scene("github", { hideAppViewer: true });
  await open().postComment(number, "ours");
  sim.faults.add({ on: /GET \/users\//, status: "rate-limit", retryAfterSeconds: 600 });
  await expect(open().readDiscussion(number)).rejects.toThrow(/rate limit/);
});

test.each([
  ["github", "GITHUB_FORMER_ACCOUNT_IDS"],
  ["gitlab", "GITLAB_FORMER_ACCOUNT_IDS"],
])("%s: a former account's comments are Riffle's only when it is listed", async (name, setting) => {
  const { sim, open, number } = await scene(name, { auth: "token" });
  await open().postComment(number, "ours");
  const { former } = sim.rotateToken();
  expect((await open().readDiscussion(number)).comments).toMatchObject([{ own: false }]);
  const listed = open({ [setting]: String(former.id) });
  expect((await listed.readDiscussion(number)).comments).toMatchObject([{ own: true, editable: false }]);
});

test("GitLab's read-only token, of another user, still knows Riffle's comments", async () => {
  const { sim, open, number } = await scene("gitlab");
  await open().postComment(number, "ours");
  const GITLAB_READ_TOKEN = sim.issueToken({ by: "reader", readOnly: true });
  const reader = open(
    { GITLAB_TOKEN: "", GITLAB_READ_TOKEN, GITLAB_ACCOUNT_ID: String(sim.riffle.id) },
    "read",
  );
  expect((await reader.readDiscussion(number)).comments).toMatchObject([{ own: true }]);
});

test("GitLab's resolve-on-push is no person's decision, and only a gate gets a status", async () => {
  const { pull, open, check, number } = await scene("gitlab", { resolveOnPush: true });
  await open().setCheck({ ...check, gate: false });
  expect(pull.checks()).toEqual([]);
  const thread = pull.startThread({ path: "a.txt", line: 1 }, "x");
  pull.push({ "a.txt": "c\n" });
  pull.reply(thread, "Thanks");
  expect((await open().readDiscussion(number)).threads).toMatchObject([
    { resolved: true, resolvedByPush: true },
  ]);
});
