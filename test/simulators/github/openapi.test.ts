import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { appJwt, caller, installationCaller, numbered } from "../../support/forge-calls.ts";
import { startSimulator } from "../start.ts";

const spec = JSON.parse(
  readFileSync(
    createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json"),
    "utf8",
  ),
);
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, allErrors: true });

const resolved = (node) =>
  node?.$ref
    ? resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], spec),
      )
    : node;

/**
 * The simulator leaves out fields that nothing reads, such as link templates, so `required` is not checked.
 * Each field that it does send must be one of GitHub's, with the right type and value.
 */
function problems(node, value, path = ""): string[] {
  const {
    anyOf,
    oneOf,
    allOf,
    properties,
    items,
    type,
    nullable,
    enum: values,
    additionalProperties,
  } = resolved(node);
  if (value === null && nullable) return [];
  const choices = (anyOf ?? oneOf ?? allOf)?.map((each) => problems(each, value, path));
  if (choices) return choices.sort((a, b) => a.length - b.length)[0];
  if (!ajv.validate({ ...(type && { type }), ...(values && { enum: values }) }, value))
    return [`${path}: ${ajv.errorsText()}`];
  if (items) return value.flatMap((item) => problems(items, item, `${path}[]`));
  return Object.entries(properties ? value : {}).flatMap(([key, inner]) => {
    if (properties[key]) return problems(properties[key], inner, `${path}.${key}`);
    return additionalProperties ? [] : [`${path}.${key} is not in the specification`];
  });
}

function operationOf(method: string, path: string) {
  const templates = Object.keys(spec.paths)
    .filter(
      (template) =>
        spec.paths[template][method] && new RegExp(`^${template.replace(/\{.*?\}/g, "[^/]+")}$`).test(path),
    )
    .sort((a, b) => a.split("{").length - b.split("{").length);
  return spec.paths[templates[0]!]?.[method];
}

test("the check finds an invented field and a wrong type", () => {
  const found = problems(
    { $ref: "#/components/schemas/diff-entry" },
    { status: "moved", additions: "1", lines: 2 },
  );
  expect(found).toHaveLength(3);
});

test("routes, statuses and fields are those of GitHub's OpenAPI description", async () => {
  const github = await startSimulator("github", { listen: false });
  const repository = github.createRepository({
    files: { "a.ts": numbered(), "old.ts": "kept\n", "gone.ts": "x\n" },
  });
  const files = {
    "a.ts": numbered({ 5: "five\n" }),
    "old.ts": null,
    "src/new.ts": "kept\n",
    "gone.ts": null,
    "b.bin": Uint8Array.of(0),
  };
  const change = repository.open({ files, labels: ["bug"], description: "Why" });
  await github.webhooks.deliver(() => new Response(null, { status: 202 }));

  const found: string[] = [];
  const checked =
    (call: ReturnType<typeof caller>) => async (method: string, path: string, body?: object) => {
      const answer = await call(method, path, body);
      const response = resolved(
        operationOf(method.toLowerCase(), path.split("?")[0]!)?.responses[answer.status],
      );
      const schema = response?.content?.["application/json"]?.schema;
      if (!response || answer.status >= 300) found.push(`${method} ${path} gave ${answer.status}`);
      else if (schema) found.push(...problems(schema, answer.body, `${method} ${path} `));
      return answer.body;
    };
  const app = checked(caller(github, appJwt(github)));
  const api = checked(await installationCaller(github));
  const person = checked(caller(github, github.issueToken({ by: "maintainer" })));
  const root = `/repos/${repository.ref.path}`;
  const { head, base } = change;

  for (const path of [
    "/app",
    "/app/installations",
    "/app/hook/config",
    "/app/hook/deliveries",
    `${root}/installation`,
  ])
    await app("GET", path);
  await app("PATCH", "/app/hook/config", { url: "http://127.0.0.1:1/hook" });
  await app("POST", `/app/installations/${repository.ref.installationId}/access_tokens`, {});
  await person("GET", "/user");
  await person("GET", "/users/author");
  const hook = await person("POST", `${root}/hooks`, { config: { url: "http://127.0.0.1:1/hook" } });
  await person("PATCH", `${root}/hooks/${hook.id}`, { events: ["pull_request"] });
  await person("GET", `${root}/hooks`);
  await person("POST", `${root}/statuses/${head}`, { state: "success" });
  await api("GET", "/installation/repositories");

  const comments = [{ path: "a.ts", start_line: 4, line: 5, body: "One" }];
  const review = await api("POST", `${root}/pulls/1/reviews`, {
    event: "COMMENT",
    commit_id: head,
    body: "All",
    comments,
  });
  const [inline] = await api("GET", `${root}/pulls/1/reviews/${review.id}/comments`);
  await api("POST", `${root}/pulls/1/comments/${inline.id}/replies`, { body: "Two" });
  await api("POST", `${root}/pulls/1/comments`, {
    body: "File",
    path: "b.bin",
    subject_type: "file",
    commit_id: head,
  });
  const summary = await api("POST", `${root}/issues/1/comments`, { body: "Three" });
  const pending = await api("POST", `${root}/pulls/1/reviews`, {});
  await api("DELETE", `${root}/pulls/1/reviews/${pending.id}`);
  const run = await api("POST", `${root}/check-runs`, {
    name: "Riffle",
    head_sha: head,
    status: "in_progress",
  });
  await api("PATCH", `${root}/check-runs/${run.id}`, {
    conclusion: "neutral",
    output: { title: "T", summary: "S" },
  });

  const { tree } = await api("GET", `${root}/git/trees/${head}?recursive=1`);
  const reads = `/branches/main /collaborators/author/permission /compare/${base}...${head} /commits /commits/${head}
    /commits/${head}/check-runs /git/blobs/${tree[0].sha} /pulls /pulls/1 /pulls/1/files /pulls/1/commits
    /pulls/1/reviews /pulls/1/comments /issues/1/comments /issues/1/events`;
  for (const path of ["", ...reads.split(/\s+/)]) await api("GET", root + path);
  for (const path of [`${root}/pulls/comments/${inline.id}`, `${root}/issues/comments/${summary.id}`]) {
    await api("PATCH", path, { body: "Edited" });
    await api("POST", `${path}/reactions`, { content: "+1" });
    await api("GET", `${path}/reactions`);
    await api("DELETE", path);
  }
  await github.close();
  expect([...new Set(found)]).toEqual([]);
});
