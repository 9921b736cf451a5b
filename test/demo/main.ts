import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "@riffle/engine/errors";
import { describeCommits, mergeBase } from "@riffle/platforms/git/diff";
import { locate, resolveCommit } from "@riffle/platforms/git/location";
import { summariesOf, threadsOf } from "../support/posted.ts";
import { heading, printChange, say } from "./print.ts";
import { CHANGE, FIX, SHOP } from "./sample.ts";
import { type Stage, startStage } from "./stage.ts";

const USAGE = "Usage: npm start [-- --repo PATH --base REF [--head REF]]";

async function reviewSample(stage: Stage): Promise<void> {
  heading(`1. The author opens "${CHANGE.title}"`);
  const changes = stage.forges.map((sim) =>
    sim.createRepository({ path: "acme/shop", files: SHOP }).open(CHANGE),
  );
  await stage.deliver();
  for (const change of changes) printChange(change);

  heading("2. The author removes the test's .only, and pushes");
  const known = changes.map((change) => new Set(threadsOf(change).map(({ id }) => id)));
  for (const change of changes) change.push(FIX, { message: "Run every test" });
  await stage.deliver();
  for (const [index, change] of changes.entries()) printChange(change, known[index]);

  const resolved = changes.map((change) => threadsOf(change).filter((thread) => thread.resolved).length);
  const repeats = changes.map((change) => {
    const fingerprints = threadsOf(change).map(({ body }) => /(\w{16})`<\/sub>$/.exec(body)?.[1]);
    return fingerprints.length - new Set(fingerprints).size + summariesOf(change).length - 1;
  });
  heading(
    `Threads resolved: ${resolved[0]} on GitHub, ${resolved[1]} on GitLab. Comments repeated: ${repeats[0]! + repeats[1]!}.`,
  );
  if (resolved.includes(0) || repeats.some(Boolean))
    throw new Error("That is not what should have happened.");
  say("Next, your own commits: npm start -- --repo PATH --base main --head my-branch");
}

async function ownCommits(path: string, baseRef: string, headRef: string) {
  // npm runs a script in the package's folder, and names the one where it was typed.
  const location = await locate(resolve(process.env.INIT_CWD ?? ".", path));
  const [base, head] = await Promise.all([
    resolveCommit(location, baseRef),
    resolveCommit(location, headRef),
  ]);
  const fork = await mergeBase(location, location.git, head, { name: baseRef, commits: [base] });
  if (fork === head) throw new Error(`${headRef} has no commit that ${baseRef} lacks.`);
  const { title, description } = await describeCommits(location.git, fork, head);

  return async (stage: Stage) => {
    heading(`Reviewing ${baseRef}...${headRef}: "${title}"`);
    const borrow = { path: location.commonDir, at: base };
    const changes = stage.forges.map((sim) =>
      sim.createRepository({ borrow }).open({ head, title, description }),
    );
    await stage.deliver();
    for (const change of changes) printChange(change);
  };
}

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: { repo: text, base: text, head: text, help: { type: "boolean" } },
  });
  const { repo, base, head = "HEAD", help } = values;
  if (help) return say(USAGE);
  if (Object.keys(values).length > 0 && !(repo && base))
    throw new Error(`Give both --repo and --base.\n${USAGE}`);
  const play = repo && base ? await ownCommits(repo, base, head) : reviewSample;

  const stage = await startStage(process.env);
  try {
    const model = process.env.RIFFLE_MODEL;
    say("Riffle's pipeline (ingest, review, publish) is running against a simulated GitHub and GitLab.");
    say(
      model
        ? `Model: ${model}.`
        : "No model is set, so only the model-free checks run. To add one, set RIFFLE_MODEL and OPENAI_API_KEY.",
    );
    await play(stage);
  } finally {
    await stage.stop();
  }
}

await main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
