// The forge requests of a warm 10-file review, from webhook to comments, through the real handlers.
import "../offline.ts";
import { createPipeline } from "@riffle/cli/serve/pipeline";
import { systemClock } from "@riffle/runtime/clock";
import { startSimulator } from "../simulators/start.ts";
import { memoryLog } from "../support/memory-log.ts";
import { memoryQueue } from "../support/memory-queue.ts";
import { memoryStore } from "../support/memory-store.ts";
import { scriptedAnswer, scriptedModels } from "../support/scripted-answers.ts";

const sources = (count, body) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `src/part${at % 4}/f${at}.ts`,
      `export const f${at} = (a, b) => ${body(at)};\n`,
    ]),
  );
const defects = [{ quote: "a - b" }];
const rows = [];

for (const forge of ["github", "gitlab"]) {
  const sim = await startSimulator(forge);
  const { app, drain } = createPipeline({
    environment: sim.env,
    clock: systemClock,
    log: memoryLog(),
    store: memoryStore(),
    reviewQueue: memoryQueue(),
    publishQueue: memoryQueue(),
    modelsFor: () => scriptedModels((prompt) => scriptedAnswer(prompt, defects)),
  });
  const repository = sim.createRepository({
    files: { ...sources(40, () => "a + b"), "AGENTS.md": "Keep it simple.\n" },
  });

  async function measure(step, act) {
    const change = act();
    sim.requests.length = 0;
    await sim.webhooks.deliver(app.fetch);
    await drain();
    const count = (kind) => sim.requests.filter((request) => request.kind === kind).length;
    rows.push({
      forge,
      step,
      reads: count("read"),
      writes: count("write"),
      tokens: count("auth"),
      threads: change.threads().length,
    });
    if (process.argv.includes("--list"))
      console.log(
        step,
        sim.requests.map(({ method, path, query }) => `${method} ${path} ${query}`),
      );
    return change;
  }

  const open = (term) => () =>
    repository.open({ files: sources(10, (at) => (at === 0 ? "a - b" : `a + b + ${term}`)) });
  await measure("cold", open(1));
  const change = await measure("warm, a new change", open(2));
  await measure("warm, a fix", () => change.push(sources(1, () => "b + a")) && change);
  await sim.close();
}
console.table(rows);
