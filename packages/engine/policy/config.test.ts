import { describe, expect, test } from "vitest";
import { PLANTED } from "../../../test/support/planted-secrets.ts";
import { policyFrom } from "../../../test/support/policy.ts";
import { describeProblem } from "./report.ts";

const load = (text: string | Uint8Array, request = {}) => policyFrom({ ".riffle.yaml": text }, request);
const problemsOf = async (text: string | Uint8Array) =>
  (await load(text)).problems.map((problem) => `${problem.level} ${describeProblem(problem)}`);

const CLEAN =
  'review:\n  severity: strict\n  drafts: true\n  maxInlineComments: 5\nexclude:\n  files: ["*.{a,b}", "docs/**"]\n';

test.each([
  ["a byte-order mark", `\ufeff${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["document markers", `---\n${CLEAN}...\n`],
  ["a trailing marker", `---\n${CLEAN}---\n`],
  ["blank keys", `${CLEAN}  authors:\n    # - someone\ngate:\n`],
  ["other spellings", CLEAN.replace("strict", "Strict").replace("true", "yes").replace("5", '"5"')],
  ["globs on one line", CLEAN.replace(/\[.*\]/, '"*.{a,b}, docs/**"')],
])("%s reads as the clean file", async (_, text) => {
  const { config, problems } = await load(text);
  expect(problems).toEqual([]);
  expect(config).toEqual((await load(CLEAN)).config);
});

test.each(["", "# nothing yet\n", "version: 1", "version: '1'", "gate:\n  failOn: off"])(
  "%j gives the defaults",
  async (text) => {
    const { config, problems } = await load(text);
    expect(problems).toEqual([]);
    expect({ ...config, version: undefined }).toEqual((await policyFrom()).config);
  },
);

test.each([
  [
    "review:\n  severty: strict",
    "warning .riffle.yaml:2: review.severty: unknown key, ignored. Did you mean review.severity?",
  ],
  ["language: ja", "Did you mean review.language?"],
  ["review.language: ja", "Nest its parts"],
  ["model:\n  baseUrl: http://127.0.0.1:1", "warning .riffle.yaml:2: model.baseUrl: unknown key"],
  ["__proto__:\n  review: 1", "unknown key"],
  ["\ncontext:\n  budget:\n    maxTokens: 100", "error .riffle.yaml:4: context.budget.maxTokens: Too small"],
  [
    "exclude:\n  files:\n    - a\n    - *.snap",
    "error .riffle.yaml:4: exclude: not valid YAML: *.snap is no alias. Put quotes",
  ],
  ["exclude:\n  files:\n    - !keep.md", "Put quotes"],
  ["review:\n\tlanguage: ja", "error .riffle.yaml:2"],
  ["gate: {}\ngate: {}", "error .riffle.yaml:2: gate: not valid YAML: Map keys must be unique"],
  ["security:\n  redact:\n    allowlist: ['(?<=a)b(']", "not an RE2 regular expression"],
  ["```yaml\nreview:\n  drafts: true\n```", "Remove the ``` lines"],
  ["version:\u00a01\nreview:\n  drafts: true", "Line 1 holds a no-break"],
  [`exclude: {files: [${`"${"{a,b}".repeat(7)}",`.repeat(10)}]}`, "over 1000 globs"],
  ["security: {redact: {allowlist: 'a{900}b{900}c{900}'}}", "too many repetitions"],
  ["just words", "error .riffle.yaml:1: expected keys and values"],
  ["version: 2", 'reads version "1" only'],
  ["review: &loop\n  additionalInstructions: [*loop]", "error .riffle.yaml:2"],
  [
    [..."bcdefghi"].reduce(
      (text, name, at) => `${text}${name}: &${name} [${`*${"abcdefgh"[at]},`.repeat(9)}]\n`,
      "a: &a [x]\n",
    ),
    "alias count",
  ],
  ["#".repeat(200_000), "over 100000 characters"],
  [Buffer.from(CLEAN, "utf16le"), "error .riffle.yaml: not read: it is not UTF-8"],
])("problem %#", async (text, message) =>
  expect(await problemsOf(text)).toEqual([expect.stringContaining(message)]),
);

test("what is valid stands beside a bad value and a syntax error", async () => {
  const { config } = await load(
    "gate:\n  failOn: major\nexclude:\n  files: [a, {b: 1}, c]\nreview:\n  language: ja\n bad",
  );
  expect([config.gate.failOn, config.exclude.files, config.review.language]).toEqual([
    "major",
    ["a", "c"],
    "ja",
  ]);
});

test("JSON names lines too", async () => {
  const bad = await policyFrom({ ".riffle.json": '{\n  // why\n  "review": {\n    "drafts": 3,\n  }\n}' });
  expect(bad.problems).toMatchObject([{ level: "error", line: 4, key: "review.drafts" }]);
  const broken = await policyFrom({ ".riffle.json": '{\n  "review": {}\n  "gate": {}\n}' });
  expect(broken.problems).toMatchObject([{ line: 3, message: "not valid JSON: comma expected" }]);
});

test("a message holds no secret", async () => {
  expect((await problemsOf(`review:\n  severity: ${PLANTED[0].value}`))[0]).toContain(
    "<REDACTED:githubToken>",
  );
});

test("each tier overrides the one below, key by key, and deny lists add up", async () => {
  const text =
    "review: {language: de, severity: relaxed, drafts: true}\nsecurity: {redact: {denyFiles: a/**}}\ngate: {failOn: info}";
  const { config, origins } = await load(
    "review:\n  language: ja\n  severity: strict\nsecurity: {redact: {denyFiles: [b, '!a/x']}}\ngate: {failOn: off}",
    {
      defaults: { name: "user.yaml", text },
      overrides: { review: { severity: "normal", language: undefined } },
    },
  );
  expect(config.review).toMatchObject({ language: "ja", severity: "normal", drafts: true });
  expect([config.security.redact.denyFiles, config.gate.failOn]).toEqual([["a/**", "b"], undefined]);
  expect(origins).toMatchObject({
    "review.language": ".riffle.yaml:2",
    "review.severity": "the command line",
    "review.drafts": "user.yaml:1",
  });
});

describe("on a server", () => {
  const asking =
    "model: {provider: anthropic, modelName: big, maxTokens: 9000}\nbudget: {tokensPerReview: 50000}\nsecurity: {redact: {enabled: false}}\nreview: {outsiders: review}";
  const chosen = ({ model, budget, security, review }) => [
    model,
    budget,
    security.redact.enabled,
    review.outsiders,
  ];

  test("a repository gets nothing that the operator has not allowed", async () => {
    const { config, problems } = await load(asking, { limits: { tokensPerReview: 40_000, maxTokens: 8000 } });
    expect(chosen(config)).toEqual([{}, {}, true, "wait"]);
    expect(problems.map(({ level }) => level)).toEqual(Array(6).fill("warning"));
  });

  test("and all that they have", async () => {
    const limits = {
      providers: ["anthropic"],
      modelNames: ["*"],
      tokensPerReview: 60_000,
      allowRedactionOff: true,
      outsiders: "review",
    };
    expect(chosen((await load(asking, { limits })).config)).toEqual([
      { provider: "anthropic", modelName: "big", maxTokens: 9000 },
      { tokensPerReview: 50_000 },
      false,
      "review",
    ]);
    expect((await load("", { limits })).config.review.outsiders).toBe("review");
    expect((await load("review: {outsiders: wait}", { limits })).config.review.outsiders).toBe("wait");
  });
});

test("a gate can be given as a priority", async () => {
  expect((await load("gate: {failOn: P2}")).config.gate.failOn).toBe("major");
});
