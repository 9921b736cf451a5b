// npm run bench -- faults [--runs N] [--seed S] [--shrink]: plays the random histories of the seeds from S on.
import "./support/setup.ts";
import { inspect } from "node:util";
import { startHistories } from "../faults/play.ts";
import { options } from "./support/options.ts";
import { rounded, timed } from "./support/timing.ts";

const [runs, first] = [Number(options.runs), Number(options.seed)];
if (!(Number.isInteger(runs) && runs > 0 && Number.isInteger(first)))
  throw new Error("--runs and --seed take whole numbers.");

const histories = await startHistories();
let [failed, cpu] = [0, 0];
for (let seed = first; seed < first + runs; seed++) {
  const { result: failure, ...times } = await timed(() => histories.check(seed, { shrink: options.shrink }));
  cpu += times.cpu;
  if (failure) {
    failed++;
    console.log(`Seed ${seed} on ${failure.history.forge}: ${failure.error.message.split("\n")[0]}`);
    if (options.shrink)
      console.log(inspect(failure.history, { depth: null, breakLength: 200 }), failure.error);
    else console.log(`  npm run bench -- faults --runs 1 --seed ${seed} --shrink`);
  }
  if ((seed - first + 1) % 500 === 0) console.log(`${seed - first + 1} played, ${failed} failed`);
}
await histories.close();

console.table(Object.fromEntries(Object.entries(histories.counts).sort()));
console.log(
  `${runs - failed} of ${runs} histories kept every promise, at ${rounded(cpu / runs)} ms of CPU each.`,
);
process.exitCode = failed > 0 ? 1 : 0;
