import { expect, test } from "vitest";
import { Branch } from "../../../test/support/engine.ts";
import { policyFrom } from "../../../test/support/policy.ts";
import { scriptedModels } from "../../../test/support/scripted-answers.ts";
import { errorsIn } from "../artifact/rules.ts";
import { answer } from "../conversation/answer.ts";

const CHANGE = { "private/a.js": "confidential();\n" };
const DENY = "security:\n  redact:\n    denyFiles: [private/]\n";
const subject = { name: "acme/api", isPublic: false };

test.each([
  ["a misspelt key", { ".riffle.yaml": DENY.replace("denyFiles", "dneyFile") }],
  ["a misspelt section", { ".riffle.yaml": DENY.replace("security", "secuirty") }],
  ["a key out of place", { ".riffle.yaml": "denyFiles: [private/]" }],
  ["a bad value", { ".riffle.yaml": DENY.replace("private/", "{private: all}") }],
  ["a syntax error in it", { ".riffle.yaml": DENY.replace("]", "") }],
  ["a quote that swallows it", { ".riffle.yaml": `review:\n  language: "en\n${DENY}` }],
  ["a second section", { ".riffle.yaml": `security: {}\n${DENY}` }],
  ["broken JSON", { ".riffle.json": '{"security": {"redact": {"denyFiles": ["private/"]}}' }],
  ["a list in place of keys", { ".riffle.yaml": "- denyFiles: [private/]" }],
  ["a folder's file", { "private/.riffle.yaml": DENY.replace("private/", "a.js") }],
  ["a second configuration file", { ".riffle.yaml": "version: 1", ".river-review.yaml": DENY }],
  ["a file that is no text", { ".riffle.yaml": `\0\0\0${DENY}` }],
])("a deny list lost to %s lets nothing reach a model", async (_, files) => {
  const models = scriptedModels([]);
  const branch = new Branch(files, CHANGE);
  const artifact = await branch.review(models);
  expect(models.prompts).toEqual([]);
  expect([artifact.status, artifact.verdict]).toEqual(["checks-only", "incomplete"]);
  // Summaries, `riffle learn`, related repositories and local commands stop at any error.
  expect(errorsIn(artifact.policy.problems)).not.toEqual([]);

  const { repository, cache, base, head } = branch;
  const diff = repository.diff(base, head);
  const answered = await answer(
    { message: "What does it do?", asked: true, before: [], mayWithdraw: false },
    {
      changeId: "c",
      runId: "r",
      diff,
      policy: await policyFrom(files, { changedPaths: Object.keys(CHANGE) }),
      earlier: [],
      tokenBudget: 100_000,
    },
    { repository, cache, models },
  );
  expect([models.prompts, answered]).toMatchObject([[], { failure: expect.stringContaining("deny list") }]);
});

test.each([
  ["the operator's defaults", { defaults: { name: "defaults", text: DENY.replace("]", "") } }],
  ["a central policy out of reach", { central: { files: undefined, fault: "down", subject } }],
  ...[
    { text: DENY.replace("redact", "redcat") },
    { text: "scopes: [{repositores: acme/*, security: {redact: {denyFiles: a}}}]" },
    { text: "scopes: [{repositories: acme/*, security: {redact: {denyFile: a}}}]" },
    { text: "", fault: "it is a link to no file" },
  ].map((file) => [
    `the central ${file.text || file.fault}`,
    { central: { files: [{ path: ".riffle.yaml", ...file }], subject } },
  ]),
])("so does one lost in %s", async (_, request) => {
  const { denyListUnknown, problems } = await policyFrom({}, request);
  expect([denyListUnknown, errorsIn(problems).length > 0]).toEqual([true, true]);
});

test.each([
  `${DENY}review: {depht: deep, severity: harsh, reviewerFiles: {security-scanner: {a: b}}}`,
  "security:\n  redact:\n    denyFiles:\n      - private/\n      - # old/\n    allowlist:\n",
  "gate: [",
  "other: &loop {again: *loop}",
])("a mistake elsewhere stops no review: %j", async (text) => {
  expect((await policyFrom({ ".riffle.yaml": text })).denyListUnknown).toBe(false);
});

test("a lock on `security` lets a repository deny more, and nothing else", async () => {
  const files = [{ path: ".riffle.yaml", text: "locked: security\nsecurity: {redact: {denyFiles: a}}" }];
  const own = { ".riffle.yaml": "security: {redact: {denyFiles: [b, '!a'], allowlist: '.*'}}" };
  const { config } = await policyFrom(own, { central: { files, subject } });
  expect(config.security.redact).toMatchObject({ denyFiles: ["a", "b"], allowlist: [] });
});
