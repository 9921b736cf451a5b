import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { intervalOf } from "@riffle/eval/score";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { startModelServer } from "../../test/simulators/model.ts";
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
    rulings: [{ id: "C1", defects: matches ? ["D1"] : [], verdict: matches ? "worth-acting-on" : "false" }],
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
  const rounds = [await offlineRound(), await offlineRound(), await offlineRound(), await offlineRound()];
  expect(rounds.map(({ requests }) => requests.length)).toEqual([2, 1, 1, 0]);
  expect(rounds[0].requests[0]).toMatchObject({ method: "POST", url: "/v1/chat/completions" });
  expect(rounds[3].stdout).toMatch(/Defects found +100% \(1 of 1; 21% to 100%\)/);
  expect(linesOf("data/eval/ledger.jsonl")).toMatchObject([
    { score: { commentsOnClean: 0, sequentialCalls: { max: 2 } } },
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
    ).toHaveLength(2);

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

test("intervals are Wilson's", () => {
  expect(intervalOf({ count: 54, of: 60 }).map((bound) => bound.toFixed(3))).toEqual(["0.799", "0.953"]);
});
