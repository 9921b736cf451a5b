import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { CHANGE, FIX, SHOP } from "../demo/sample.ts";
import { startModelServer } from "../simulators/model.ts";
import { startSimulator } from "../simulators/start.ts";
import { RIFFLE } from "../support/built-command.ts";
import { gitFolder, removeScratchFolders, writeFiles } from "../support/git-folder.ts";
import { follow, homeWith } from "../support/guide.ts";
import { startLocalStage } from "../support/local-stage.ts";
import { threadsOf } from "../support/posted.ts";
import { answerBatch, SHOP_DEFECTS, shopAnswer, shopHistory } from "../support/shop-history.ts";

const DISCOUNT = {
  quote: "1 - percent",
  title: "The percentage is used as a fraction",
  explanation: "`percent` runs from 0 to 100, and is not divided by 100.",
  impact: "A 10% discount makes the total negative.",
  suggestion: "Use `1 - percent / 100`.",
};
const model = await startModelServer(({ text }) => shopAnswer(text, [...SHOP_DEFECTS, DISCOUNT]));
const env = { OPENAI_BASE_URL: model.url };

afterAll(async () => {
  await model.close();
  removeScratchFolders();
});

/** A reader whose shell is in this repository, which becomes ~/shop. */
function readerIn({ root }: { root: string }, home = homeWith(RIFFLE)) {
  renameSync(root, join(home, "shop"));
  return { home, cwd: join(home, "shop"), env };
}

test("README.md works from a fresh clone", async () => {
  const home = homeWith();
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of String(listed).split("\0").filter(existsSync)) cpSync(path, join(home, "riffle", path));
  // The suite is a check of its own, so here it is only collected.
  writeFiles(home, {
    ".bash_env":
      'npm() { if [ "$1" = test ]; then npx vitest list --filesOnly; else command npm "$@"; fi; }\n',
  });
  const shop = shopHistory();
  shop.write({ "price.ts": "export const price = (net, percent) => net * (1 - percent);\n" });
  const { cwd } = readerIn(shop, home);
  const names = { "~/your-repository": cwd };
  const printed = await follow("README.md", { home, cwd: join(home, "riffle"), env, names });
  expect(printed).toContain("Threads resolved: 1 on GitHub, 1 on GitLab.");
  expect(printed).toContain(DISCOUNT.title);
  expect(printed).toContain("A month, about 3 changes");
  expect(printed).toMatch(/gate\.failOn +"major" +.*central/);
});

test("docs/try.md", async () => {
  const shop = gitFolder(SHOP);
  shop.git("checkout", "-q", "-b", "discounts");
  shop.commit({ "src/cart.js": CHANGE.files["src/cart.js"] }, CHANGE.title);
  const reader = readerIn(shop);
  const mended = {
    "src/cart.js": CHANGE.files["src/cart.js"].replace("1 - percent", "100 - percent) / (100"),
  };
  await follow("docs/try.md", { ...reader, before: { "--fail-on": () => writeFiles(reader.cwd, mended) } });
});

test("docs/backtest.md", async () => {
  const reader = readerIn(shopHistory());
  writeFiles(reader.home, { "strict/.riffle/rules.md": "Check every divisor.\n" });
  const [requests, results] = ["requests.jsonl", "results.jsonl"].map((name) => join(reader.cwd, name));
  const again =
    "backtest --regressions --model batch-model --requests requests.jsonl --answers results.jsonl";
  function answerEveryRound() {
    const options = {
      cwd: reader.cwd,
      stdio: "pipe" as const,
      env: { ...process.env, HOME: reader.home, XDG_DATA_HOME: "", XDG_CACHE_HOME: "" },
    };
    do answerBatch(requests, results);
    while (String(execFileSync("node", [RIFFLE, ...again.split(" ")], options)).startsWith("Wrote"));
  }
  const printed = await follow("docs/backtest.md", {
    ...reader,
    env: model.env,
    before: { [again]: answerEveryRound },
  });
  expect(printed).toContain("scaled to what 7 replayed reviews used");
  expect(printed).toMatch(/Bugs flagged +1 of 2 +1 of 2/);
  expect(printed).toMatch(/Defects found +50% \(1 of 2/);
  expect(printed).toMatch(/Wrote \d+ requests?.*Of 2 bugs that reached main, Riffle would have flagged 1\./s);
});

/** A deployment that is connected to GitHub, and a reader in a clone of its acme/shop. */
async function deployed() {
  const [sim, stage] = [await startSimulator("github"), await startLocalStage()];
  onTestFinished(async () => void (await Promise.all([sim.close(), stage.close()])));
  await stage.deploy({ ...sim.env, ...model.env, RIFFLE_PRICES: "3,15" });
  const repository = sim.createRepository({ path: "acme/shop", files: SHOP });
  const reader = readerIn(gitFolder(SHOP));
  return {
    repository,
    settle: () => stage.settle(sim),
    reader: { ...reader, env: stage.env, names: { "https://github.com": sim.url } },
  };
}

test("docs/roll-out.md", async () => {
  const { repository, settle, reader } = await deployed();
  writeFiles(reader.cwd, { ".coderabbit.yaml": 'reviews:\n  path_filters: ["!fixtures/**"]\n' });
  async function pilot() {
    repository.open(CHANGE);
    await settle();
    expect(repository.change(1).threads()).toEqual([]);
  }
  await follow("docs/roll-out.md", { ...reader, before: { "riffle report": pilot } });
  repository.change(1).push(FIX);
  await settle();
  expect(threadsOf(repository.change(1))).toHaveLength(2);
});

test("docs/live-with-it.md", async () => {
  const { repository, settle, reader } = await deployed();
  const change = repository.open(CHANGE);
  await settle();
  const thread = () => change.threads().find(({ path }) => path === "src/money.js")!;
  async function markdown(comment: string) {
    change.reply(thread(), comment.trim());
    await settle();
    return thread()
      .comments.at(-1)!
      .body.replace(/^<!--.*\n/, "");
  }
  await follow("docs/live-with-it.md", { ...reader, languages: { markdown } });
  expect(readFileSync(join(reader.cwd, "findings.csv"), "utf8")).toContain("dismissed");
});
