// Riffle beside open-code-review on real pull requests, against one endpoint that waits and finds nothing.
import "./support/setup.ts";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { countTokens } from "@riffle/engine/text/tokens";
import type { ModelCall } from "../simulators/model/script.ts";
import { startModelServer } from "../simulators/model.ts";
import { RIFFLE } from "../support/built-command.ts";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import { checkOut, git, pullRequests } from "./support/clones.ts";
import { inFolder, isChosen, needs, options } from "./support/options.ts";
import { rounded, sum, timedCommand } from "./support/timing.ts";

needs("the comparison with open-code-review", "data", "repos", "peers");

const PEER = `node_modules/@alibaba-group/ocr-${process.platform}-${process.arch}/bin/opencodereview`;

/** The peer lets the model group the files, ten at most. Its cheapest and its dearest grouping both run. */
const GROUP_SIZES = { "peer, ten files a group": 10, "peer, one file a group": 1 };

function peerAnswer({ model, body, text }: ModelCall) {
  if (body.tools) {
    const done = {
      id: "1",
      type: "function",
      function: { name: "task_done", arguments: '{"state":"DONE"}' },
    };
    const message = { role: "assistant", tool_calls: [done] };
    return Response.json({ model, choices: [{ index: 0, message, finish_reason: "tool_calls" }] });
  }
  if (!text.includes("file grouping")) return "No risks.";
  const groups: { label: string; files: number[] }[] = [];
  for (const index of text.match(/(?<=^\[)\d+(?=\] [A-Z]+)/gm)!.map(Number)) {
    const at = Math.floor(index / GROUP_SIZES[model]);
    groups[at] = { label: `Group ${at}`, files: [...(groups[at]?.files ?? []), index] };
  }
  return groups;
}

const endpoint = await startModelServer(async (call) => {
  await setTimeout(Number(options.delay));
  return call.model === "riffle" ? scriptedAnswer(call.text, []) : peerAnswer(call);
});

async function runRiffle(cwd: string, home: string) {
  const env = { ...process.env, ...endpoint.env, RIFFLE_MODEL: "riffle", RIFFLE_DATA_DIR: home };
  const command = [process.execPath, RIFFLE, "review", "--base=target", "--head=change", "--output=json"];
  const { result, ...times } = await timedCommand(command, { cwd, env });
  return { ...times, files: JSON.parse(result).coverage.filter(({ state }) => state !== "skipped").length };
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
  return { ...times, files: JSON.parse(result).summary?.files_reviewed ?? 0 };
}

/** The messages, and the tool definitions or the answer's schema, by one tokenizer for both. */
const tokensOf = ({ text, body }: ModelCall) =>
  countTokens(text + (JSON.stringify(body.tools ?? body.response_format ?? body.text) ?? ""));

/** Moves both branches onto a new upstream commit that adds an unrelated file. The change keeps its title. */
function rebase(root: string): void {
  const blob = git(root, "hash-object", "-w", join(root, ".git/HEAD"));
  const [title] = git(root, "log", "-z", "--no-merges", "--reverse", "--format=%B", "target..change").split(
    "\0",
  );
  for (const [branch, message] of Object.entries({ target: "Add a file", change: title! })) {
    git(root, "read-tree", "--reset", branch);
    git(root, "update-index", "--add", "--cacheinfo", `100644,${blob},upstream.txt`);
    const tree = git(root, "write-tree", "--missing-ok");
    const commit = git(root, "commit-tree", "-p", "target", "-m", message, tree);
    git(root, "update-ref", `refs/heads/${branch}`, commit);
  }
  git(root, "checkout-index", "upstream.txt");
}

const reviewers = ["riffle", ...Object.keys(GROUP_SIZES)];
const rows: Record<string, string | number>[] = [];
for (const { id, repo, base_sha, head_sha } of pullRequests().filter(({ id }) => isChosen(id))) {
  const root = await checkOut(repo, head_sha);
  git(root, "branch", "target", git(root, "merge-base", base_sha, head_sha));
  const homes = reviewers.map(() => scratchFolder());
  for (const run of ["first", "after a rebase"]) {
    if (run !== "first") rebase(root);
    const results = await Promise.all(
      reviewers.map((name, at) => (name === "riffle" ? runRiffle : runPeer)(root, homes[at]!, name)),
    );
    const sent = endpoint.calls.splice(0);
    for (const [at, reviewer] of reviewers.entries()) {
      const calls = sent.filter(({ model }) => model === reviewer);
      rows.push({ id, run, reviewer, calls: calls.length, tokens: sum(calls.map(tokensOf)), ...results[at] });
    }
  }
  removeScratchFolders();
}
await endpoint.close();

if (options.details) console.table(rows);
console.log(
  `Totals over ${rows.length / reviewers.length / 2} pull requests, at ${options.delay} ms a call:`,
);
console.table(
  rows.slice(0, 2 * reviewers.length).map(({ run, reviewer }) => {
    const total = (key: string) =>
      sum(rows.filter((row) => row.run === run && row.reviewer === reviewer).map((row) => Number(row[key])));
    const counts = { files: total("files"), calls: total("calls"), "tokens sent": total("tokens") };
    return {
      run,
      reviewer,
      ...counts,
      s: rounded(total("wall") / 1000),
      "CPU s": rounded(total("cpu") / 1000),
    };
  }),
);
