// Riffle beside open-code-review on real pull requests, against one endpoint that waits before it answers.
import "./support/setup.ts";
import { setTimeout } from "node:timers/promises";
import { countTokens } from "@riffle/engine/text/tokens";
import { PromptCache } from "../simulators/model/cache.ts";
import { promptOf } from "../simulators/model/prompt.ts";
import { startModelServer } from "../simulators/model.ts";
import { RIFFLE } from "../support/built-command.ts";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { GROUP_SIZES, type Lead, leadsIn, peerAnswer, riffleAnswer } from "./peer/model.ts";
import { pullRequests } from "./support/clones.ts";
import { inFolder, isChosen, needs, options } from "./support/options.ts";
import { checkOutPullRequest, rebase } from "./support/pull-request.ts";
import { rounded, sum, timedCommand } from "./support/timing.ts";

needs("the comparison with open-code-review", "data", "repos", "peers");

const PEER = `node_modules/@alibaba-group/ocr-${process.platform}-${process.arch}/bin/opencodereview`;

const MODELS = ["finds nothing", "investigates"];

/** What the model follows up in the pull request at hand, and a cache that is empty when a run starts. */
let scene = { leads: [] as Lead[], cache: new PromptCache(countTokens) };
const bills: { model: string; tokens: number; billed: number }[] = [];

const endpoint = await startModelServer(async (call) => {
  const { bill, begin } = scene.cache.charge(promptOf(call), "automatic");
  // The tool definitions or the answer's schema come first, so any read of the cache includes them.
  const { tools, response_format } = call.body;
  const head = countTokens(JSON.stringify(tools ?? response_format) ?? "");
  const tokens = head + bill.uncached + bill.read;
  bills.push({ model: call.model, tokens, billed: bill.billed + head * (bill.read > 0 ? 0.1 : 1) });
  await setTimeout(Number(options.delay));
  begin();
  return (call.model === "riffle" ? riffleAnswer : peerAnswer)(call, scene.leads);
});

async function runRiffle(cwd: string, home: string) {
  const env = { ...process.env, ...endpoint.env, RIFFLE_MODEL: "riffle", RIFFLE_DATA_DIR: home };
  const command = [process.execPath, RIFFLE, "review", "--base=target", "--head=change", "--output=json"];
  const { result, ...times } = await timedCommand(command, { cwd, env });
  const { coverage, findings } = JSON.parse(result);
  return {
    ...times,
    files: coverage.filter(({ state }) => state !== "skipped").length,
    comments: findings.length,
  };
}

async function runPeer(cwd: string, home: string, name: string) {
  const settings = [
    ...[`PATH=${process.env.PATH}`, `HOME=${home}`, "AWS_EC2_METADATA_DISABLED=true"],
    ...["OCR_NO_UPDATE=1", "OCR_ENABLE_TELEMETRY=0", "OCR_USE_ANTHROPIC=false"],
    ...[`OCR_LLM_URL=${endpoint.url}`, "OCR_LLM_TOKEN=test", `OCR_LLM_MODEL=${name}`],
  ];
  const review = "review --from target --to change --format json --audience agent".split(" ");
  const command = ["env", "-i", ...settings, inFolder("peers", PEER), ...review];
  const { result, ...times } = await timedCommand(command, { cwd });
  const { summary, comments } = JSON.parse(result);
  return { ...times, files: summary?.files_reviewed ?? 0, comments: comments?.length ?? 0 };
}

const reviewers = ["riffle", ...Object.keys(GROUP_SIZES)];
const chosen = pullRequests().filter(({ id }) => isChosen(id));
const rows: Record<string, string | number>[] = [];
for (const pullRequest of chosen) {
  const root = await checkOutPullRequest(pullRequest);
  let homes: string[] = [];
  for (const run of [...MODELS, "after a rebase"]) {
    if (MODELS.includes(run)) homes = reviewers.map(() => scratchFolder());
    else rebase(root);
    scene = { leads: run === "finds nothing" ? [] : leadsIn(root), cache: new PromptCache(countTokens) };
    const results = await Promise.all(
      reviewers.map((name, at) => (name === "riffle" ? runRiffle : runPeer)(root, homes[at]!, name)),
    );
    endpoint.calls.length = 0;
    const sent = bills.splice(0);
    for (const [at, reviewer] of reviewers.entries()) {
      const calls = sent.filter(({ model }) => model === reviewer);
      const [tokens, billed] = ["tokens", "billed"].map((key) => sum(calls.map((call) => call[key])));
      rows.push({ id: pullRequest.id, run, reviewer, calls: calls.length, tokens, billed, ...results[at] });
    }
  }
  removeScratchFolders();
}
await endpoint.close();

if (options.details) console.table(rows);
console.log(`Totals over ${chosen.length} pull requests, at ${options.delay} ms a call:`);
console.table(
  rows.slice(0, rows.length / chosen.length).map(({ run, reviewer }) => {
    const total = (key: string) =>
      sum(rows.filter((row) => row.run === run && row.reviewer === reviewer).map((row) => Number(row[key])));
    return {
      ...{ run, reviewer, files: total("files"), comments: total("comments"), calls: total("calls") },
      "tokens sent": total("tokens"),
      billed: rounded(total("billed")),
      s: rounded(total("wall") / 1000),
      "CPU s": rounded(total("cpu") / 1000),
    };
  }),
);
