// The built command: its start-up, and its features on real commits. Medians, in milliseconds on the clock.
import "./support/setup.ts";
import { RIFFLE } from "../support/built-command.ts";
import { canRun } from "./support/options.ts";
import { median, repeat, rounded, timedCommand } from "./support/timing.ts";
import { compareWorkTrees } from "./support/work-tree.ts";

const ROUNDS = 5;

const starts = await repeat(21, async () => ({
  bare: (await timedCommand([process.execPath, "-e", "0"])).wall,
  help: (await timedCommand([process.execPath, RIFFLE, "--help"])).wall,
}));
const [bare, help] = [median(starts.map(({ bare }) => bare)), median(starts.map(({ help }) => help))];
console.table([{ "node -e 0": bare, "riffle --help": help, ratio: rounded(help / bare, 2) }]);

if (canRun("the command on real commits", "repos")) {
  await compareWorkTrees(async ({ edit, ...where }) => {
    const riffle = (...args: string[]) => timedCommand([process.execPath, RIFFLE, ...args], where);
    const review = (...args: string[]) => riffle("review", ...args, "--base=HEAD^");
    const afterEdit = (...args: string[]) => {
      edit();
      return review(...args);
    };
    const cold = await review("--dry-run");
    const dry = await repeat(ROUNDS, () => afterEdit("--dry-run"));
    const { runId } = JSON.parse((await review("--output=json")).result);
    const wall = async (run) => median((await repeat(3, run)).map(({ wall }) => wall));
    return {
      "dry run, cold": cold.wall,
      "dry run, warm": median(dry.map(({ wall }) => wall)),
      "dry run, warm, CPU": median(dry.map(({ cpu }) => cpu)),
      "review, warm": await wall(() => afterEdit()),
      "review, unchanged": await wall(() => review()),
      "review plan": await wall(() => afterEdit("plan")),
      explain: await wall(() => riffle("explain", runId)),
      "skills list": await wall(() => riffle("skills", "list")),
    };
  });
}
