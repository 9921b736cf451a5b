import { Webhook } from "standardwebhooks";
import { afterAll, beforeEach, expect, test } from "vitest";
import { caller, numbered } from "../../support/forge-calls.ts";
import { sha1 } from "../forge/threads.ts";
import { startSimulator } from "../start.ts";

const options = {
  listen: false,
  quickDiffs: true,
  selfHosted: true,
  resolveOnPush: true,
  webhookStyle: "signed",
} as const;
const gitlab = await startSimulator("gitlab", options);
const api = caller(gitlab, gitlab.issueToken());
const PROJECT = "/projects/acme%2Fplatform%2Fshop-1";
const REQUEST = `${PROJECT}/merge_requests/1`;
beforeEach(gitlab.reset);
afterAll(gitlab.close);

function open() {
  const repository = gitlab.createRepository({ files: { "a.ts": numbered() } });
  return repository.open({ files: { "a.ts": numbered({ 5: "five\nmore\n" }) } });
}

async function discuss(lines: object) {
  const position = {
    ...(await api("GET", REQUEST)).body.diff_refs,
    position_type: "text",
    old_path: "a.ts",
    new_path: "a.ts",
    ...lines,
  };
  return api("POST", `${REQUEST}/discussions`, { body: "One", position });
}
const edge = (code: string, type: string) => ({ line_code: `${sha1("a.ts")}_${code}`, type });

test.each([
  [{ new_line: 6 }, "more"],
  [{ old_line: 5 }, "line 5"],
  [{ old_line: 7, new_line: 8 }, "line 7"],
  [{ old_line: 20, new_line: 21 }, "line 20"],
  [{ new_line: 6, line_range: { start: edge("6_5", "new"), end: edge("6_6", "new") } }, "more"],
  [{ new_line: 8 }, undefined],
  [{ old_line: 8, new_line: 8 }, undefined],
  [{ old_line: 20, new_line: 20 }, undefined],
  [{ old_line: 5, new_line: 5 }, undefined],
  [{ new_line: 6, old_path: "/dev/null" }, undefined],
  [{ new_line: 6, line_range: { start: edge("0_5", "new"), end: edge("0_6", "new") } }, undefined],
])("the position %j lands on %s", async (lines, text) => {
  const change = open();
  expect((await discuss(lines)).status).toBe(text ? 201 : 400);
  expect(change.threads()[0]?.text).toBe(text);
});

test.each([
  ["Fine.\n/approve", ["riffle"]],
  ["<!-- marker -->\n/APP\rROVE", ["riffle"]],
  ["````\n```\n/approve\n````", []],
  ["> /approve\n\n\\/approve", []],
])("the note %j leaves the approvals %j, new or edited", async (body, approvals) => {
  const change = open();
  const { id } = (await api("POST", `${REQUEST}/notes`, { body })).body;
  expect(change.approvals).toEqual(approvals);
  await api("PUT", `${REQUEST}/notes/${id}`, { body });
  expect(change.approvals).toEqual([...approvals, ...approvals]);
});

test("a note of commands alone merges and is not kept", async () => {
  const change = open();
  expect((await api("POST", `${REQUEST}/notes`, { body: "/merge" })).status).toBe(202);
  expect([change.state, change.comments()]).toEqual(["merged", []]);
  expect(change.repository.read("main", "a.ts")).toContain("more");
});

test("publishing drafts sends leftovers and silently drops a bad one", async () => {
  const change = open();
  change.leavePendingReview();
  await api("POST", `${REQUEST}/draft_notes`, { note: "Lost", position: { new_line: 99 } });
  expect((await api("POST", `${REQUEST}/draft_notes/bulk_publish`)).status).toBe(204);
  expect([change.comments().length, change.threads().length]).toEqual([1, 0]);
});

test("a push resolves only the threads whose lines it changed", async () => {
  const change = open();
  await discuss({ new_line: 5 });
  await discuss({ new_line: 6 });
  change.push({ "a.ts": numbered({ 1: "top\nline 1\n", 5: "fixed\nmore\n" }) });
  expect(change.threads().map(({ resolvedByPush }) => resolvedByPush)).toEqual([true, false]);
});

test("each note has its own resolver, and a reply to a resolved thread is its author's", async () => {
  const change = open();
  const thread = change.startThread({ path: "a.ts", line: 5 }, "One");
  const path = `${REQUEST}/discussions/${thread.id}`;
  const resolvers = async () => (await api("GET", path)).body.notes.map((note) => note.resolved_by?.username);
  change.resolve(thread);
  const reply = change.reply(thread, "Thanks", { by: "author" });
  expect(await resolvers()).toEqual(["maintainer", "author"]);

  await api("PUT", `${path}/notes/${reply.id}`, { resolved: false });
  expect(change.threads()[0].resolved).toBe(false);
  change.resolve(thread, { by: "colleague" });
  expect(await resolvers()).toEqual(["maintainer", "colleague"]);

  change.unresolve(thread);
  expect(await resolvers()).toEqual([undefined, undefined]);
});

test("a status that names no pipeline misses the merge check of merged results and of a fork", async () => {
  const change = open();
  const post = async (sha, fields = {}) =>
    (await api("POST", `${PROJECT}/statuses/${sha}`, { state: "failed", ...fields })).status;
  change.runPipeline({ kind: "merged-results" }).finish();
  const { id, sha } = (await api("GET", REQUEST)).body.head_pipeline;
  expect([await post(change.head), await post(change.head, { pipeline_id: id })]).toEqual([201, 404]);
  expect(change.mayMerge()).toBe(true);
  await post(sha, { pipeline_id: id });
  expect(change.mayMerge()).toBe(false);

  const fork = change.repository.open({ files: { "b.ts": "b\n" }, fork: true });
  fork.runPipeline().finish();
  expect([await post(fork.head), await post(fork.head, { ref: "other" })]).toEqual([404, 201]);
  expect(fork.mayMerge()).toBe(true);
});

test("a read-only token cannot write, and a rotated one is another user", async () => {
  open();
  const reader = caller(gitlab, gitlab.issueToken({ readOnly: true }));
  expect((await reader("POST", `${REQUEST}/notes`, { body: "One" })).status).toBe(403);
  const old = caller(gitlab, gitlab.env.GITLAB_TOKEN!);
  const { former } = gitlab.rotateToken();
  expect((await old("GET", "/user")).status).toBe(401);
  expect((await caller(gitlab, gitlab.env.GITLAB_TOKEN!)("GET", "/user")).body.id).toBe(gitlab.riffle.id);
  expect(gitlab.riffle.id).not.toBe(former.id);
});

test("large diffs collapse, and the archive refuses fetch's default mode", async () => {
  gitlab.createRepository().open({ files: { "big.txt": "line\n".repeat(5000) } });
  expect((await api("GET", `${REQUEST}/diffs`)).body).toMatchObject([{ diff: "", collapsed: true }]);
  expect((await api("GET", `${PROJECT}/repository/archive.tar.gz`)).status).toBe(406);
});

test("webhooks follow Standard Webhooks", async () => {
  open().setDraft(true);
  const request = gitlab.webhooks.take().at(-1)!.request();
  const payload = new Webhook(gitlab.env.GITLAB_WEBHOOK_SECRET!).verify(
    await request.text(),
    Object.fromEntries(request.headers),
  );
  expect(payload).toMatchObject({
    object_attributes: { action: "update" },
    changes: { draft: { previous: false, current: true } },
  });
});
