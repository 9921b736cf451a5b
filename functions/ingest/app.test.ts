import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import { ForgeEvent } from "@riffle/platforms/event";
import { describe, expect, test, vi } from "vitest";
import { memoryLog } from "../../test/support/memory-log.ts";
import { memoryQueue } from "../../test/support/memory-queue.ts";
import { createApp } from "./app.ts";

function ingest(overrides = {}) {
  const [queue, log] = [memoryQueue(), memoryLog()];
  const secrets = { secret: "new", previousSecret: "old" };
  const webhooks = { github: secrets, gitlab: { ...secrets, accountId: "77" } };
  const app = createApp({ webhooks, queue, log, ...overrides });
  const post = async (forge, body, headers) => {
    const response = await app.request(`/webhooks/${forge}`, { method: "POST", body, headers });
    return { ...(await response.json()), code: response.status };
  };
  const text = (payload) => (payload.constructor === Object ? JSON.stringify(payload) : payload);
  return {
    app,
    queue,
    log,
    post,
    github: (event, payload, { secret = "new", ...headers } = {}) =>
      post("github", text(payload), {
        "x-github-event": event,
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(text(payload)).digest("hex")}`,
        ...headers,
      }),
    gitlab: (payload, headers = {}) => post("gitlab", text(payload), { "x-gitlab-token": "new", ...headers }),
  };
}

const head = "a".repeat(40);
const person = { id: 5, type: "User" };
const onGitHub = (fields) => ({
  repository: { id: 1, full_name: "acme/shop", default_branch: "main" },
  installation: { id: 9 },
  sender: person,
  pull_request: { number: 3, head: { sha: head } },
  ...fields,
});
const opened = onGitHub({ action: "opened" });
const project = { path_with_namespace: "acme/sub/shop", default_branch: "main" };
const user = { id: 5, username: "ada" };
const mergeRequest = (attributes, rest = {}) => ({
  object_kind: "merge_request",
  project,
  user,
  object_attributes: {
    iid: 3,
    target_project_id: 1,
    action: "update",
    last_commit: { id: head },
    ...attributes,
  },
  ...rest,
});
const note = (attributes, rest = {}) => ({
  object_kind: "note",
  project,
  project_id: 1,
  user,
  merge_request: { iid: 3 },
  object_attributes: { id: 8, noteable_type: "MergeRequest", author_id: 5, ...attributes },
  ...rest,
});

describe("authentication", () => {
  test("accepts either secret of a rotation, and no other", async () => {
    const { github, gitlab, post, queue } = ingest();
    const codes = [];
    for (const secret of ["new", "old", "other", ""]) {
      codes.push((await github("pull_request", opened, { secret })).code);
      codes.push((await gitlab(mergeRequest({ action: "open" }), { "x-gitlab-token": secret })).code);
    }
    expect(codes).toEqual([202, 202, 202, 202, 401, 401, 401, 401]);
    expect((await post("github", "{}", {})).code).toBe(401);
    expect(queue.sent).toHaveLength(4);
  });

  test("refuses everything while no secret is set", async () => {
    const { github, gitlab } = ingest({ webhooks: { github: { secret: "" }, gitlab: {} } });
    expect(await github("pull_request", opened, { secret: "" })).toEqual({
      code: 401,
      error: "GITHUB_WEBHOOK_SECRET is not set",
    });
    expect((await gitlab(note({ note: "/riffle help" }), { "x-gitlab-token": "" })).code).toBe(401);
  });

  test("signs raw bytes, also those that are not UTF-8", async () => {
    const body = Buffer.from(JSON.stringify({ ...opened, title: "café" }), "latin1");
    expect((await ingest().github("pull_request", body)).code).toBe(202);
  });

  test("verifies GitLab's signing token, and its freshness", async () => {
    const { post } = ingest({
      webhooks: { gitlab: { secret: `whsec_${Buffer.alloc(32, 1).toString("base64")}` } },
    });
    const headers = {
      "webhook-id": "msg_1",
      "webhook-timestamp": "1700000000",
      "webhook-signature": "v1,AAAA v1,xtZ05xWlw5OgOLjDd6HtOXxhC1OXgHe80DYwEPUhaCI=",
    };
    expect((await post("gitlab", "{}", headers)).code).toBe(401);
    vi.setSystemTime(1_700_000_000_000);
    const codes = [(await post("gitlab", "{}", headers)).code, (await post("gitlab", "{ }", headers)).code];
    vi.useRealTimers();
    // The signed body is authentic, but no event.
    expect(codes).toEqual([400, 401]);
  });
});

describe("answers", () => {
  test("a form-encoded delivery is queued with ids alone, once", async () => {
    const { github, queue } = ingest();
    const headers = { "content-type": "application/x-www-form-urlencoded", "x-github-delivery": "d-1" };
    const form = new URLSearchParams({ payload: JSON.stringify(opened) }).toString();
    for (const _ of [1, 2]) expect((await github("pull_request", form, headers)).code).toBe(202);
    const repository = { forge: "github", id: "1", path: "acme/shop", installationId: 9 };
    expect(queue.jobs()[0]).toEqual({ deliveryId: "d-1", repository, type: "opened", number: 3, head });
    expect((await queue.depth()).pending).toBe(1);
  });

  test.each(["", "null", "[]", '{"hunter2', '{"action":"opened","object_kind":"note"}'])(
    "400 for %j",
    async (body) => {
      const { github, gitlab, log } = ingest();
      expect([(await github("pull_request", body)).code, (await gitlab(body)).code]).toEqual([400, 400]);
      expect(JSON.stringify(log.lines)).not.toContain("hunter2");
    },
  );

  test("413 past the size limit, declared or not", async () => {
    const body = new Uint8Array(25 * 1024 * 1024 + 1);
    const understated = { "content-length": "1", "transfer-encoding": "chunked" };
    for (const headers of [{}, { "content-length": String(body.length) }, understated])
      expect((await ingest().gitlab(body, headers)).code).toBe(413);
  });

  test("503 when the queue fails", async () => {
    const { github } = ingest({ queue: { send: () => Promise.reject(new Error("down")) } });
    expect((await github("pull_request", opened)).code).toBe(503);
  });

  test("health", async () => {
    expect(await (await ingest().app.request("/health")).json()).toEqual({ status: "ok" });
  });
});

describe("GitHub events", () => {
  const comment = (body, fields = {}) => ({
    action: "created",
    comment: { id: 8, body, user: person, ...fields },
  });
  const issue = { number: 3, pull_request: {} };
  const edit = (from, body) => ({ ...comment(body), action: "edited", changes: { body: { from } }, issue });
  const run = { name: "Riffle", head_sha: head, pull_requests: [], external_id: "3" };

  test.each([
    ["pull_request", { action: "synchronize", sender: { id: 6, type: "Bot" } }, "new-commits"],
    ["pull_request", { action: "ready_for_review" }, "ready"],
    ["pull_request", { action: "edited", changes: { base: {} } }, "retargeted"],
    ["pull_request", { action: "edited", changes: { title: {} } }, undefined],
    ["pull_request", { action: "review_requested" }, undefined],
    ["issue_comment", { ...comment("/riffle review"), issue }, "comment"],
    ["issue_comment", { ...comment("/riffle review"), issue: { number: 3 } }, undefined],
    ["issue_comment", { ...comment("looks good"), issue }, undefined],
    ["issue_comment", { ...comment("/riffle review", { user: { id: 6, type: "Bot" } }), issue }, undefined],
    ["issue_comment", { ...comment("<!-- riffle:summary:1 x -->\n/riffle review"), issue }, undefined],
    ["issue_comment", edit("hm", "hm\n/riffle pause"), "comment"],
    ["issue_comment", edit("/riffle pause", "/riffle pause\nthanks"), undefined],
    ["issue_comment", { ...edit("hm", "/riffle pause"), sender: { id: 7 } }, undefined],
    ["pull_request_review_comment", comment("why?", { in_reply_to_id: 2 }), "comment"],
    ["pull_request_review_comment", comment("why?"), undefined],
    ["pull_request_review_thread", { action: "resolved", sender: undefined }, "thread-resolved"],
    ["pull_request_review_thread", { action: "resolved", sender: { id: 6, type: "Bot" } }, undefined],
    ["check_run", { action: "rerequested", check_run: run }, "check-rerun"],
    ["check_run", { action: "rerequested", check_run: { ...run, name: "lint" } }, undefined],
    ["merge_group", { action: "checks_requested", merge_group: { head_sha: head } }, "merge-queue"],
    ["push", { ref: "refs/heads/main", after: head }, "default-branch-push"],
    ["push", { ref: "refs/tags/main", after: head }, undefined],
  ])("%s %#", async (event, fields, type) => {
    const answer = await ingest().github(event, onGitHub(fields));
    expect(answer).toMatchObject(type ? { code: 202, type } : { code: 200, reason: expect.any(String) });
  });

  test("every published example is queued or ignored with a reason", async () => {
    const { github, queue } = ingest();
    for (const { name, examples } of createRequire(import.meta.url)("@octokit/webhooks-examples")) {
      for (const example of examples) {
        const answer = await github(name, example);
        expect(
          answer.code === 202 || (answer.code === 200 && answer.reason !== ""),
          `${name}: ${answer.error}`,
        ).toBe(true);
      }
    }
    const types = new Set(queue.jobs().map((job) => ForgeEvent.parse(job).type));
    expect([...types]).toEqual(expect.arrayContaining(["opened", "new-commits", "closed", "merge-queue"]));
  });
});

describe("GitLab events", () => {
  const changes = (fields) => mergeRequest({}, { changes: fields });
  const resolved = { blocking_discussions_resolved: true };

  test.each([
    [mergeRequest({ action: "merge" }), "closed"],
    [mergeRequest({ action: "approved" }), undefined],
    [mergeRequest({ oldrev: "b".repeat(40) }), "new-commits"],
    [changes({ draft: { previous: true, current: false } }), "ready"],
    [changes({ draft: { previous: false, current: true } }), undefined],
    [changes({ title: { previous: "Draft: x", current: "x" } }), "ready"],
    [changes({ title: { previous: "y", current: "x" } }), undefined],
    [changes({ target_branch: { previous: "a", current: "b" } }), "retargeted"],
    [changes({ labels: { previous: [], current: [] } }), "labels-changed"],
    [mergeRequest(resolved, { changes: { reviewers: [[], []] } }), undefined],
    [mergeRequest(resolved), "thread-resolved"],
    [mergeRequest(resolved, { user: { id: 77, username: "reviewer" } }), undefined],
    [note({ note: "/riffle review" }), "comment"],
    [note({ note: "/riffle review" }, { user: { id: 6, username: "project_1_bot_ab" } }), undefined],
    [note({ note: "why?", type: "DiffNote" }), "comment"],
    [note({ note: "why?", type: "DiffNote", action: "update" }), undefined],
    [note({ note: "why?" }), undefined],
    [note({ note: "/riffle review", noteable_type: "Issue" }), undefined],
    [
      { event_name: "push", project, project_id: 1, ref: "refs/heads/main", after: head },
      "default-branch-push",
    ],
    [
      { object_kind: "push", project, project_id: 1, ref: "refs/heads/main", after: "0".repeat(40) },
      undefined,
    ],
    [{ object_kind: "emoji" }, undefined],
  ])("%#", async (payload, type) => {
    const answer = await ingest().gitlab(payload);
    expect(answer).toMatchObject(type ? { code: 202, type } : { code: 200, reason: expect.any(String) });
  });
});
