import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { plantedSecrets } from "../../support/planted-secrets.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { sectionOf } from "../../support/scripted-answers.ts";
import { talkIn } from "../conversation/talk.ts";
import { BAD_LOOP, CLEAN, GATE, LOOP, MENDED } from "../shop.ts";
import { blameFirstRemark } from "./remarks.ts";

const SECRETS = plantedSecrets("log");
const FAILURE = "TypeError: items[3] is undefined";
const coloured = (text: string) => text.replace(/^/gm, "\x1b[31m");
const LOG = coloured(["ok\n".repeat(3000), FAILURE, ...SECRETS.map(({ line }) => line)].join("\n"));
const LINTED = { path: "src/cart.js", line: 3, message: "index may be out of bounds" };

onBothForges("CI", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  const { comment } = talkIn(world);
  /** The model reads the log and repeats all of it. */
  function askWhy(change, lookUp: object = { kind: "read" }) {
    world.script = (prompt) => {
      if (!prompt.includes("# The last message")) return undefined;
      const log = sectionOf(prompt, "Looked up");
      return log ? { reply: log } : { lookUps: [{ path: "ci:unit tests", ...lookUp }] };
    };
    return comment(change, "/riffle ask why is CI red?");
  }

  it("gives a linter's finding no second thread, and still fails the gate", async () => {
    blameFirstRemark(world);
    const change = world.open(BAD_LOOP);
    change.finishJob({ name: "lint", annotations: [LINTED] });
    await world.settle();
    expect(sectionOf(world.prompts[0]!, "Annotations from CI")).toContain(LINTED.message);
    expect(sectionOf(world.prompts[0]!, "Failed checks")).toContain("## lint");
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "failure"]);
    expect(summaryOf(change)).toContain("**Already raised**");
  });

  it("lets no annotation elsewhere in the file stand for a finding", async () => {
    blameFirstRemark(world);
    const change = world.open(BAD_LOOP);
    change.finishJob({ name: "lint", annotations: [{ ...LINTED, line: 20 }] });
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("reads again only the file of a new annotation", async () => {
    const change = await world.review({ ...MENDED, "src/other.js": "export const other = 1;\n" });
    change.finishJob({ name: "lint", annotations: [LINTED] });
    await comment(change, "/riffle review");
    const states = async () => (await world.artifact(change)).coverage.map(({ state }) => state);
    expect(await states()).toEqual(["reviewed", "reused"]);
    await world.push(change, { "src/other.js": "export const other = 2;\n" });
    expect(await states()).toEqual(["reused", "reviewed"]);
  });

  it("answers from a failed job's log, whose secrets go nowhere", async () => {
    const change = await world.review(MENDED);
    change.finishJob({ name: "unit tests", log: LOG, inChild: true });
    const answer = await askWhy(change);
    expect(answer).toContain("is undefined");
    expect(world.prompts.at(-1)).toContain("DB_PASSWORD=<REDACTED:");
    const seen = JSON.stringify([world.prompts, answer, world.log.lines]);
    expect(SECRETS.filter(({ value }) => seen.includes(value))).toEqual([]);
    await askWhy(change, { kind: "search", query: "nothing|typeerror" });
    expect(sectionOf(world.prompts.at(-1)!, "Looked up")).toContain(FAILURE);
  });

  it("reads no log that is closed to the change's readers or to Riffle", async () => {
    const { permissions } = world.sim.switches;
    delete permissions.actions;
    const repository = world.sim.createRepository({
      files: CLEAN,
      public: true,
      settings: { public_jobs: false },
    });
    const change = repository.open({ files: MENDED });
    change.finishJob({ name: "unit tests", log: LOG });
    await world.settle();
    expect(await askWhy(change)).toMatch(world.forge === "github" ? /was not read.*actions/ : /No such log/);
    expect(world.prompts.join()).not.toContain(FAILURE);
  });

  it("reviews without results that cannot be read, and says so", async () => {
    const change = world.open(BAD_LOOP);
    change.finishJob({ name: "lint", annotations: [LINTED] });
    world.sim.faults.add({ on: /\/annotations$|\/jobs$/, status: 403, times: 9 });
    await world.settle();
    expect(summaryOf(change)).toContain("CI results could not be read");
    expect([threadsOf(change).length, (await world.artifact(change)).status]).toEqual([1, "complete"]);
  });
});
