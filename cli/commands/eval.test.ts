import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { AnswerBook } from "@riffle/eval/offline";
import { intervalOf } from "@riffle/eval/score";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { startModelServer } from "../../test/simulators/model.ts";
import { gitFolder, removeScratchFolders } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { scriptedAnswer, sectionOf } from "../../test/support/scripted-answers.ts";

let folder: string;
const at = (path: string) => join(folder, path);
const linesOf = (path: string) =>
  readFileSync(at(path), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
function write(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  }
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "riffle-eval-test-"));
  vi.stubEnv("RIFFLE_DATA_DIR", at("data"));
  write({
    "project/tax.ts": "export function taxOf(net) {\n  return net * 0.2;\n}\n",
    "cases/sign/case.yaml":
      "title: Add totals\nkind: bug\nproject: ../../project\ndefects:\n  - { path: total.ts, severity: high, text: Tax is subtracted }\n",
    "cases/sign/after/total.ts":
      'import { taxOf } from "./tax";\nexport const total = (net) => net - taxOf(net);\n',
    "cases/half/case.yaml": "title: Add halves\nkind: clean\nproject: ../../project\n",
    "cases/half/after/half.ts": "export const half = (net) => net / 2;\n",
  });
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function answer(prompt: string, defects = [{ quote: "net - taxOf" }]) {
  if (!prompt.includes('"rulings"')) return scriptedAnswer(prompt, defects);
  const matches = sectionOf(prompt, "Known defects").startsWith("D1");
  return {
    rulings: [
      {
        id: "C1",
        reason: "So it is.",
        defects: matches ? ["D1"] : [],
        verdict: matches ? "worth-acting-on" : "false",
      },
    ],
  };
}

async function offlineRound() {
  const { stdout } = await riffle(
    "eval",
    "--cases",
    at("cases"),
    "--requests",
    at("requests"),
    "--answers",
    at("answers"),
  );
  const requests = linesOf("requests");
  const results = requests.map(({ custom_id, body }) => {
    const prompt = body.messages
      .flatMap(({ content }) => content)
      .map((part) => part.text ?? part)
      .join("\n\n");
    const choices = [{ finish_reason: "stop", message: { content: JSON.stringify(answer(prompt)) } }];
    return JSON.stringify({ custom_id, response: { status_code: 200, body: { choices } } });
  });
  write({ answers: results.join("\r\n") });
  return { stdout, requests };
}

test("batch files carry a run to its end, and a changed prompt never reuses an answer", async () => {
  write({ answers: "" });
  const rounds = [
    await offlineRound(),
    await offlineRound(),
    await offlineRound(),
    await offlineRound(),
    await offlineRound(),
  ];
  expect(rounds.map(({ requests }) => requests.length)).toEqual([2, 1, 1, 1, 0]);
  expect(rounds[0].requests[0]).toMatchObject({ method: "POST", url: "/v1/chat/completions" });
  expect(rounds[4].stdout).toMatch(/Defects found +100% \(1 of 1; 21% to 100%\)/);
  expect(linesOf("data/eval/ledger.jsonl")).toMatchObject([
    { score: { commentsOnClean: 0, sequentialCalls: { max: 3 } } },
  ]);

  write({ "cases/half/after/half.ts": "export const half = (net) => net * 0.5;\n" });
  expect((await offlineRound()).requests).toHaveLength(1);
});

test("the gate passes a quiet reviewer and fails one that comments on a clean change; drift and lift are shown", async () => {
  const server = await startModelServer(({ text }) => answer(text));
  for (const [name, value] of Object.entries<string>(server.env)) vi.stubEnv(name, value);
  try {
    const quiet = await riffle("eval", "--cases", at("cases"), "--gate", "--lift");
    expect(quiet).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Lift from context: defects found +0 points"),
    });
    expect(
      server.calls.filter(({ text }) => text.includes("Code to review") && text.includes("net * 0.2")),
    ).toHaveLength(3);

    server.script = ({ text }) => answer(text, [{ quote: "net - taxOf" }, { quote: "net / 2" }]);
    const noisy = await riffle("eval", "--cases", at("cases"), "--gate");
    expect(noisy.code).toBe(2);
    expect(noisy.stdout).toContain(
      "under 70% of the comments are worth acting on; 1 comments on clean changes",
    );
    expect(noisy.stdout).toMatch(/Drift since .*worth acting on -50 points/);
  } finally {
    await server.close();
  }
});

test("results are never overwritten by requests, and a dead endpoint is not scored", async () => {
  write({ results: '{"id":"batch_1","custom_id":"a","response":{}}' });
  await expect(riffle("eval", "--cases", at("cases"), "--requests", at("results"))).rejects.toThrow(
    "would replace it",
  );
  const server = await startModelServer(() =>
    Response.json({ error: { message: "Bad key" } }, { status: 401 }),
  );
  onTestFinished(server.close);
  for (const [name, value] of Object.entries<string>(server.env)) vi.stubEnv(name, value);
  await expect(riffle("eval", "--cases", at("cases"))).rejects.toThrow("Nothing was scored");
});

test("a bad case is named with its line", async () => {
  write({ "cases.jsonl": '\n{"repo":"a/b"}\n' });
  await expect(riffle("eval", "--cases", at("cases.jsonl"), "--repos", folder)).rejects.toThrow(
    /cases.jsonl:2: .*base_sha/,
  );
});

test("a case's missing commit, swapped commits and unknown severity are named too", async () => {
  const { root, git, commit } = gitFolder({ "a.ts": "1\n" });
  onTestFinished(removeScratchFolders);
  commit({ "a.ts": "2\n" });
  git("tag", "two");
  const row = { repo: basename(root), base_sha: "two^", head_sha: "two", findings: [] };
  const run = (...rows: object[]) => {
    write({ "cases.jsonl": rows.map((fields) => JSON.stringify({ ...row, ...fields })).join("\n") });
    return riffle("eval", "--cases", at("cases.jsonl"), "--repos", dirname(root));
  };
  await expect(run({ fix_sha: "abc1234" }, { base_sha: "two", head_sha: "two^" })).rejects.toThrow(
    /jsonl:1: fix_sha: .*"abc1234"\n.*jsonl:2: .*swapped/,
  );
  await expect(run({}, {})).rejects.toThrow(/jsonl:2: .*also at .*jsonl:1/);
  await expect(run({ repo: "acme/gone" })).rejects.toThrow(/jsonl:1: no clone of acme\/gone/);
  await expect(run({ findings: [{ path: "a.ts", text: "Wrong", severity: "urgent" }] })).rejects.toThrow(
    /jsonl:1: .*severity/,
  );
});

test("other runs' comments stand under one judge, which cannot tell them apart", async () => {
  const server = await startModelServer(({ text }) => answer(text));
  onTestFinished(server.close);
  for (const [name, value] of Object.entries<string>(server.env)) vi.stubEnv(name, value);
  await riffle("eval", "--cases", at("cases"), "--lift", "--details", at("details.json"));
  const judged = server.calls.map(({ text }) => text).filter((text) => text.includes('"rulings"'));
  server.calls.length = 0;

  // The first release recorded no cache writes.
  write({
    "details.json": readFileSync(at("details.json"), "utf8").replace(/"cacheWriteTokens": \d+,/g, ""),
  });
  const { stdout } = await riffle("eval", "--cases", at("cases"), "--comments", at("details.json"));
  expect(server.calls.map(({ text }) => text)).toEqual([judged[0], judged[0]]);
  expect(stdout).toMatch(
    /run 2\. Judge[\s\S]*Billed input a change +[1-9][\s\S]*run 1 against .*defects found \+0/,
  );
  expect(linesOf("data/eval/ledger.jsonl")).toHaveLength(2);

  write({ "none.json": "[]" });
  await expect(riffle("eval", "--cases", at("cases"), "--comments", at("none.json"))).rejects.toThrow(
    "no review of the case half",
  );
});

test("a result without usage is billed by the request's cache marks", async () => {
  const book = new AnswerBook(at("book"));
  const usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0 };
  const filling = book.keeping({
    id: "m",
    name: "m",
    ask: async () => ({ text: "{}", ending: "complete", usage }),
  });
  const requests = ["Find", "Verify"].map((text) => ({
    ...{ system: "", schema: {} },
    turns: [
      { role: "user", text: " code".repeat(2000), cache: true },
      { role: "user", text },
    ],
  }));
  for (const request of requests) await filling.ask(request);
  const model = book.model("m");
  expect((await model.ask(requests[0])).usage).toMatchObject({ cacheWriteTokens: 2000, cachedTokens: 0 });
  expect((await model.ask(requests[1])).usage).toMatchObject({
    inputTokens: 2001,
    cacheWriteTokens: 0,
    cachedTokens: 2000,
  });
});

test("intervals are Wilson's", () => {
  expect(intervalOf({ count: 54, of: 60 }).map((bound) => bound.toFixed(3))).toEqual(["0.799", "0.953"]);
});

test.each([
  ["d1", /Defects found +100%/],
  ["the tax one", /unfinished: judging/],
])("a defect that the judge calls %j is not silently missed", async (name, expected) => {
  const server = await startModelServer(({ text }) =>
    JSON.parse(JSON.stringify(answer(text)).replace('"D1"', `"${name}"`)),
  );
  onTestFinished(server.close);
  for (const [key, value] of Object.entries<string>(server.env)) vi.stubEnv(key, value);
  expect((await riffle("eval", "--cases", at("cases"))).stdout).toMatch(expected);
});

test("files that quote code are private, and their folders are made", async () => {
  await riffle("eval", "--cases", at("cases"), "--requests", at("a/requests"), "--details", at("b/details"));
  expect(["a/requests", "b/details"].map((path) => statSync(at(path)).mode & 0o777)).toEqual([0o600, 0o600]);
});
