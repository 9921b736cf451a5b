import { createHmac } from "node:crypto";
import { afterAll, beforeEach, expect, test } from "vitest";
import { appJwt, caller, installationCaller, numbered } from "../../support/forge-calls.ts";
import { startSimulator } from "../start.ts";

let now = Date.now();
const github = await startSimulator("github", { listen: false, quickDiffs: true, now: () => now });
const api = await installationCaller(github);
const ROOT = "/repos/acme/shop-1";
beforeEach(github.reset);
afterAll(github.close);

function open() {
  const repository = github.createRepository({ files: { "a.ts": numbered() } });
  return repository.open({ files: { "a.ts": numbered({ 5: "five\n", 25: "" }) } });
}
const review = (...comments: object[]) =>
  api("POST", `${ROOT}/pulls/1/reviews`, {
    event: "COMMENT",
    body: "All",
    comments: comments.map((each) => ({ path: "a.ts", body: "One", ...each })),
  });

test.each([
  ["a line outside the hunks", { line: 15 }],
  ["a range over two hunks", { start_line: 5, line: 24 }],
  ["a range of one line", { start_line: 5, line: 5 }],
  ["a path outside the change", { path: "b.ts", line: 5 }],
  ["a whole file", { subject_type: "file" }],
  ["too long a body", { line: 5, body: "x".repeat(65_537) }],
])("one comment on %s fails the whole review", async (_, bad) => {
  const change = open();
  expect((await review({ line: 5 }, bad)).status).toBe(422);
  expect(change.threads()).toEqual([]);
  expect((await review({ line: 5 }, { line: 25, side: "LEFT" })).status).toBe(200);
  expect(change.threads().map(({ text }) => text)).toEqual(["five", "line 25"]);
});

test("a pending review blocks the next until it is deleted", async () => {
  open().leavePendingReview();
  expect((await review({ line: 5 })).body.errors[0]).toContain("one pending review");
  const [pending] = (await api("GET", `${ROOT}/pulls/1/reviews`)).body;
  await api("DELETE", `${ROOT}/pulls/1/reviews/${pending.id}`);
  expect((await review({ line: 5 })).status).toBe(200);
});

test("lists are paged and capped", async () => {
  const files = Object.fromEntries(Array.from({ length: 301 }, (_, at) => [`f${at}`, `${at}\n`]));
  const { base, head } = github.createRepository().open({ files });
  const first = await api("GET", `${ROOT}/pulls/1/files`);
  expect([first.body.length, first.headers.get("link")]).toEqual([30, expect.stringContaining('rel="next"')]);
  expect((await api("GET", `${ROOT}/pulls/1/files?per_page=500`)).body).toHaveLength(100);
  expect((await api("GET", `${ROOT}/compare/${base}...${head}`)).body.files).toHaveLength(300);
});

test("a narrowed token reaches only its repository and permissions, in GraphQL too", async () => {
  const change = open();
  github.createRepository();
  const { id } = change.startThread({ path: "a.ts", line: 5 }, "Why?");
  const narrow = await installationCaller(github, {
    repositories: ["shop-1"],
    permissions: { pull_requests: "write" },
  });
  const statuses = [];
  for (const path of [`${ROOT}/pulls/1`, `${ROOT}/branches/main`, "/repos/acme/shop-2"])
    statuses.push((await narrow("GET", path)).status);
  expect(statuses).toEqual([200, 403, 404]);

  const query = `mutation { resolveReviewThread(input: { threadId: "${id}" }) { thread { isResolved } } }`;
  expect((await narrow("POST", "/graphql", { query })).body).toMatchObject({
    data: { resolveReviewThread: null },
    errors: [{ type: "FORBIDDEN" }],
  });
  await api("POST", "/graphql", { query });
  expect(change.threads()[0]).toMatchObject({ resolved: true, resolvedBy: "riffle" });
  expect(github.requests.at(-1)!.kind).toBe("write");
  expect(
    (await api("POST", "/graphql", { query: "{ viewer { nickname } }" })).body.errors[0].message,
  ).toContain("Cannot query field");
  expect((await caller(github, appJwt(github, 700))("GET", "/app")).status).toBe(401);
});

test("the 81st comment of a minute is throttled", async () => {
  const change = open();
  const post = () => api("POST", `${ROOT}/issues/1/comments`, { body: "One" });
  github.switches.rateLimits = true;
  for (let count = 0; count < 80; count++) await post();
  expect((await post()).headers.get("retry-after")).toBe("60");
  now += 60_000;
  await post();
  github.switches.rateLimits = false;
  expect(change.comments()).toHaveLength(81);
});

test("a webhook is signed, and keeps its id when it is asked for again", async () => {
  open();
  const delivery = github.webhooks.take().at(-1)!;
  const request = delivery.request();
  const digest = createHmac("sha256", github.env.GITHUB_WEBHOOK_SECRET!)
    .update(await request.text())
    .digest("hex");
  expect(request.headers.get("x-hub-signature-256")).toBe(`sha256=${digest}`);

  await github.webhooks.send(delivery, () => new Response(null, { status: 500 }));
  const headers = { authorization: `Bearer ${appJwt(github)}` };
  const [id] = /\d{19}/.exec(
    await (await github.fetch(`${github.url}/app/hook/deliveries`, { headers })).text(),
  )!;
  await github.fetch(`${github.url}/app/hook/deliveries/${id}/attempts`, { method: "POST", headers });
  expect(github.webhooks.pending.map((each) => each.id)).toEqual([delivery.id]);
});

test("a manifest's code converts once", async () => {
  const { permissions } = github.switches;
  const manifest = JSON.stringify({
    url: github.url,
    redirect_url: `${github.url}/back`,
    default_permissions: permissions,
  });
  const form = { method: "POST", body: new URLSearchParams({ manifest }), redirect: "manual" } as const;
  const back = new URL(
    (await github.fetch(`${github.url}/settings/apps/new?state=s`, form)).headers.get("location")!,
  );
  const convert = () =>
    caller(github, "")("POST", `/app-manifests/${back.searchParams.get("code")}/conversions`);
  expect(back.searchParams.get("state")).toBe("s");
  expect((await convert()).body.pem).toBe(github.env.GITHUB_PRIVATE_KEY);
  expect((await convert()).status).toBe(404);
});
