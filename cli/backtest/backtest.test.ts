import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { startModelServer } from "../../test/simulators/model.ts";
import { removeScratchFolders, scratchFolder } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { datedFolder, SHOP_DEFECTS, shopAnswer, shopHistory } from "../../test/support/shop-history.ts";

const shop = shopHistory();
const server = await startModelServer(({ text }) => shopAnswer(text));
let folder: string;
const at = (path: string) => join(folder, path);
const backtest = (...args: string[]) => riffle("backtest", shop.root, ...args);
const json = async (...args: string[]) => JSON.parse((await backtest(...args, "--output", "json")).stdout);
const isJudging = (text: string) => /Answer: \{"(?:fixes|rulings)"/.test(text);

beforeEach(() => {
  folder = scratchFolder();
  for (const [name, value] of Object.entries({ ...server.env, RIFFLE_DATA_DIR: at("data") }))
    vi.stubEnv(name, value);
  server.calls.length = 0;
  server.script = ({ text }) => shopAnswer(text);
});
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await server.close();
  removeScratchFolders();
});

test("--list and --estimate cover every change and call no model", async () => {
  const { changes } = await json("--list", "--limit", "2");
  expect(changes).toHaveLength(7);
  expect(changes.filter(({ sampled }) => sampled)).toHaveLength(2);
  expect(changes.at(-1)).toMatchObject({ base: shop.old, head: shop.totals, fixedBy: [shop.totalsFix] });
  expect((await json("--list", "--regressions", "--since", "55d")).changes.map(({ head }) => head)).toEqual([
    shop.banner,
    shop.halves,
  ]);

  vi.stubEnv("RIFFLE_PRICES", "2,10");
  const priced = await json("--estimate", "--limit", "2");
  expect(priced.changes.filter(({ estimate }) => estimate.dollars > 0)).toHaveLength(6);
  // Seven changes in the 80 days from the window's start to the latest.
  expect(priced.forecast.changes).toBe(3);
  expect(priced.forecast.tokens / priced.estimate.all.tokens).toBeCloseTo((1.5 * 30) / 80, 1);
  expect(server.calls).toEqual([]);
});

test("a run says what was flagged, missed and changed since, and its cases score in riffle eval", async () => {
  const first = await backtest("--regressions", "--save-cases", at("cases.jsonl"), "--out", at("page.html"));
  expect(first.code).toBe(0);
  expect(first.stderr).toMatch(/Estimate: .* Budget: [\s\S]*\[3\/3\]/);
  expect(first.stdout).toContain("Of 2 bugs that reached main, Riffle would have flagged 1.");
  expect(first.stdout).toMatch(/missed +\w+ Add halves \(#2\), lived 20 days/);
  expect(first.stdout).toContain("2 other findings: 1 later changed, 1 still in the code today");
  expect(readFileSync(at("page.html"), "utf8")).toMatch(/The tax is subtracted[\s\S]*net \+ taxOf/);

  const paid = server.calls.length;
  expect((await json("--regressions")).summary).toMatchObject({ bugs: 2, flagged: 1, medianDays: 20 });
  expect(server.calls).toHaveLength(paid);

  const scored = await riffle("eval", "--cases", at("cases.jsonl"), "--repos", dirname(shop.root));
  expect(scored.stdout).toMatch(/Defects found +50% \(1 of 2/);
});

test("a review is asked just what it would be if nothing later existed, and only the judge sees the fix", async () => {
  const { root, git, commit } = datedFolder();
  const callers = Object.fromEntries(
    ["a", "b", "c"].map((name) => [
      `${name}.ts`,
      `import { taxOf } from "./tax";\nexport const ${name} = taxOf(1);\n`,
    ]),
  );
  const tax = (rate: string) => `export function taxOf(net) {\n  return net * ${rate};\n}\n`;
  commit(9, "Start", { "tax.ts": tax("0.2"), ...callers });
  const head = commit(8, "Raise the tax (#1)", { "tax.ts": tax("25") });
  const wanted = [
    { kind: "read", path: "later.ts" },
    { kind: "read", path: "c.ts" },
    { kind: "usages", query: "taxOf" },
    { kind: "search", query: "0.25" },
  ].map((lookUp) => ({ path: null, query: null, startLine: null, endLine: null, ...lookUp }));
  server.script = ({ text }) => {
    const answer = shopAnswer(text, [{ quote: "net * 25" }]);
    return "lookUps" in answer ? { ...answer, lookUps: wanted } : answer;
  };
  async function reviewPrompts(...args: string[]) {
    server.calls.length = 0;
    expect((await riffle("backtest", root, "--afresh", ...args)).code).toBe(0);
    return server.calls
      .map(({ text }) => text)
      .filter((text) => !isJudging(text) && text.includes("Raise the tax"));
  }
  const then = await reviewPrompts();
  expect(then.join()).toContain("later.ts");

  commit(7, `LATER mend the tax\n\nIntroduced in ${head}`, {
    "tax.ts": tax("0.25 /* LATER */"),
    "c.ts": `${callers["c.ts"]}// LATER\n`,
    "later.ts": 'import { taxOf } from "./tax";\nexport const LATER = taxOf(2);\n',
    ".riffle/rules.md": "LATER: rates are fractions.\n",
    "AGENTS.md": "LATER\n",
  });
  commit(6, "LATER exclude it", { ".riffle.yaml": "exclude:\n  files: [a.ts]\nreview:\n  language: fr\n" });
  git("notes", "add", "-m", "LATER", head);
  // Fills this machine's index, history and policy caches from the tip.
  await riffle("review", root, "--base", head);
  expect(await reviewPrompts()).toEqual(then);
  expect(then.join()).not.toContain("LATER");
  expect(server.calls.find(({ text }) => isJudging(text))?.text).toContain("0.25 /* LATER */");
});

test("a file that is denied today, and a secret in a fix, reach neither reviewer nor judge", async () => {
  const { root, commit } = datedFolder();
  const token = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oRu"}`;
  commit(9, "Start");
  commit(8, "Add prices (#1)", {
    "prices.ts": "export const margin = 17;\n",
    "a.ts": "export const a = 1;\n",
  });
  commit(7, `Mend prices\n\nRegression from #1 with ${token}`, {
    "prices.ts": "export const margin = 18;\n",
    "a.ts": `export const a = "${token}";\n`,
    ".riffle.yaml": "security:\n  redact:\n    denyFiles: [prices.ts]\n",
  });
  const { stdout } = await riffle(
    "backtest",
    root,
    "--regressions",
    "--out",
    at("page.html"),
    "--output",
    "json",
  );
  const seen = [
    stdout,
    readFileSync(at("page.html"), "utf8"),
    ...server.calls.map(({ text }) => text),
  ].join();
  expect(seen).toContain("Later commit F1");
  expect(seen).not.toMatch(new RegExp(`margin = 1|${token}`));
});

test("a run that meets its budget or an outage counts no miss, and resumes without paying twice", async () => {
  const starved = await backtest("--regressions", "--budget", "1k");
  expect(starved).toMatchObject({ code: 3, stderr: expect.stringContaining("larger --budget") });
  expect(server.calls).toEqual([]);

  const refusal = () => Response.json({ error: { message: "Bad key" } }, { status: 401 });
  server.script = ({ text }) => (text.includes('Answer: {"rulings"') ? refusal() : shopAnswer(text));
  expect((await json("--regressions")).summary).toMatchObject({
    bugs: 1,
    missed: 1,
    undecided: 1,
    unfinished: 1,
  });

  server.calls.length = 0;
  server.script = ({ text }) => shopAnswer(text);
  expect((await json("--regressions")).summary).toMatchObject({ bugs: 2, flagged: 1, unfinished: 0 });
  expect(server.calls).toHaveLength(1);
});

test("a model that answers nonsense is not taken to have found nothing, and is asked again", async () => {
  server.script = () => "No idea.";
  const { code, stdout } = await backtest("--regressions", "--limit", "1");
  expect(code).toBe(3);
  expect(stdout).toMatch(/^No review was finished[\s\S]*unfinished: /);

  server.script = ({ text }) => shopAnswer(text);
  expect((await json("--regressions", "--limit", "1")).summary).toMatchObject({ flagged: 1, unfinished: 0 });
});

test("--policy faces the same bugs under other rules", async () => {
  mkdirSync(at("strict/.riffle"), { recursive: true });
  writeFileSync(at("strict/.riffle/rules.md"), "Check every divisor.\n");
  const halves = { quote: "net / 3", title: "Too much is subtracted" };
  server.script = ({ text }) =>
    shopAnswer(text, text.includes("every divisor") ? [...SHOP_DEFECTS, halves] : SHOP_DEFECTS);
  expect((await backtest("--regressions", "--policy", at("strict"))).stdout).toMatch(
    /Bugs flagged +1 of 2 +2 of 2/,
  );

  writeFileSync(at("strict/.riffle.yaml"), "review: [");
  await expect(backtest("--policy", at("strict"))).rejects.toThrow(".riffle.yaml");
});

test("batch files carry a backtest to its end", async () => {
  writeFileSync(at("answers"), "");
  const round = () => backtest("--regressions", "--requests", at("requests"), "--answers", at("answers"));
  let { stdout } = await round();
  for (let left = 8; left > 0 && stdout.startsWith("Wrote"); left--) {
    const requests = readFileSync(at("requests"), "utf8").trim().split("\n");
    const results = requests.map((line) => {
      const { custom_id, body } = JSON.parse(line);
      const parts = body.messages.flatMap(({ content }) => content).map((part) => part.text ?? part);
      const choices = [
        { finish_reason: "stop", message: { content: JSON.stringify(shopAnswer(parts.join("\n\n"))) } },
      ];
      return JSON.stringify({ custom_id, response: { status_code: 200, body: { choices } } });
    });
    writeFileSync(at("answers"), results.join("\n"));
    ({ stdout } = await round());
  }
  expect(stdout).toContain("would have flagged 1.");
  expect(server.calls).toEqual([]);
});

test("bad input is named before anything is paid for", async () => {
  writeFileSync(at("index.html"), "<!doctype html>\n<title>Mine</title>");
  await expect(backtest("--out", at("index.html"))).rejects.toThrow("would replace it");
  await expect(backtest("--since", "2d")).rejects.toThrow(/latest change on main is from .* earlier --since/);
  await expect(backtest("--since", "soon")).rejects.toThrow("--since takes");
  await expect(backtest("--branch", "trunk")).rejects.toThrow('"trunk"');
  await expect(backtest("--budget", "lots")).rejects.toThrow("Expected tokens");
  await expect(backtest("--budget", "5usd", "--limit", "1")).rejects.toThrow("needs the prices");
  expect(server.calls).toEqual([]);
});

test("a deny list that cannot be read stops the run before any model is called", async () => {
  const { root, commit } = datedFolder();
  commit(9, "Start");
  commit(8, "Add prices (#1)", { "prices.ts": "export const margin = 17;\n" });
  commit(7, "Deny them", { ".riffle.yaml": "security:\n  redact:\n    denyFiles: [prices.ts\n" });
  await expect(riffle("backtest", root)).rejects.toThrow(".riffle.yaml");
  expect(server.calls).toEqual([]);
});
