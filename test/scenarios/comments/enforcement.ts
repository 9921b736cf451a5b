import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { talkIn } from "../conversation/talk.ts";
import { BAD_LOOP, CLEAN, LOOP, MENDED } from "../shop.ts";

const base = { ...CLEAN, ".riffle.yaml": "gate:\n  failOn: major\nexclude:\n  authors: [colleague]\n" };
const WARNING = "The gate is not in force";
const CHECKS = /POST .*\/(check-runs|statuses)|PATCH .*\/check-runs/;
const KINDS = ["branch", "merge-request", "merged-results"];

onBothForges("whether the gate is in force", { base, defects: [LOOP] }, (world) => {
  const { comment } = talkIn(world);
  const refuseChecks = (status) => world.sim.faults.add({ on: CHECKS, status, times: Infinity });
  const deadLetters = async () =>
    (await Promise.all(Object.values(world.queues).map((queue) => queue.depth()))).map(({ dead }) => dead);

  it.each([403, 404, 422])("says so when the check is refused with %i, until it is taken", async (status) => {
    refuseChecks(status);
    const change = await world.review(BAD_LOOP);
    expect([threadsOf(change).length, await deadLetters()]).toEqual([1, [0, 0]]);
    const warned = summaryOf(change);
    expect(warned).toMatch(new RegExp(`^\\*\\*${WARNING}.*refused.*${status}.*\\n\\n### Riffle`));

    await world.push(change, MENDED);
    expect(summaryOf(change).split(WARNING)).toHaveLength(2);
    world.sim.faults.clear();
    await comment(change, "/riffle review");
    expect(summaryOf(change)).toMatch(/^### Riffle/);
  });

  it("is silent about a refused check where there is no gate", async () => {
    refuseChecks(403);
    expect(summaryOf(await world.review(BAD_LOOP, { base: CLEAN }))).not.toContain(WARNING);
  });

  it("says so beside a notice", async () => {
    refuseChecks(403);
    const change = await world.review(BAD_LOOP, { by: "colleague" });
    expect(summaryOf(change)).toMatch(new RegExp(`^> .*Review skipped.*\\n\\n\\*\\*${WARNING}`));
  });

  it("posts a review and a notice while every check fails with a server error", async () => {
    refuseChecks(500);
    const [reviewed, skipped] = [world.open(BAD_LOOP), world.open(BAD_LOOP, { by: "colleague" })];
    await world.settle();
    expect(threadsOf(reviewed)).toHaveLength(1);
    expect(summaryOf(reviewed)).toMatch(new RegExp(`${WARNING}.*${LOOP.title}`, "s"));
    expect(summaryOf(skipped)).toMatch(new RegExp(`Review skipped.*${WARNING}`, "s"));
  });

  if (world.forge !== "gitlab") return;

  it.each(["author", "outsider"])(
    "comments on the fork of an %s, and gates it once its pipeline runs in the project",
    async (by) => {
      const change = world.open(BAD_LOOP, { fork: true, by });
      change.runPipeline().finish();
      await world.settle();
      expect(summaryOf(change)).toMatch(new RegExp(`${WARNING}.*fork.*Run pipeline`));
      if (by === "outsider") await comment(change, "/riffle review", "maintainer");
      expect([threadsOf(change).length, await deadLetters(), change.mayMerge()]).toEqual([1, [0, 0], true]);

      change.runPipeline({ inTarget: true }).finish();
      await world.settle();
      expect([change.mayMerge(), summaryOf(change).includes(WARNING)]).toEqual([false, false]);
    },
  );

  it.each(KINDS)("gives a re-run %s pipeline the result, with no new review", async (kind) => {
    const change = world.open(BAD_LOOP);
    change.runPipeline({ kind }).finish();
    await world.settle();
    expect(change.mayMerge()).toBe(false);

    const asked = world.prompts.length;
    for (const bucket of ["kept", "lost"]) {
      if (bucket === "lost") world.store.objects.clear();
      const rerun = change.runPipeline({ kind });
      await world.settle();
      expect(rerun.checks()).toMatchObject([{ state: "failure" }]);
      rerun.finish();
      await world.settle();
      expect([change.mayMerge(), world.prompts.length]).toEqual([false, asked]);
    }

    await world.push(change, MENDED);
    change.runPipeline({ kind }).finish();
    await world.settle();
    expect([change.mayMerge(), summaryOf(change).includes(WARNING)]).toEqual([true, false]);
  });

  it("holds a pipeline that starts and passes while the review runs", async () => {
    const change = world.open(BAD_LOOP);
    let mayMerge: boolean | undefined;
    world.script = async () => {
      world.script = undefined;
      await world.run("publish");
      change.runPipeline().finish();
      await world.deliver();
      for (let jobs = 0; jobs < 3; jobs++)
        for (const message of await world.queues.review.receive(1)) {
          await world.pipeline().workers.review(message, new AbortController().signal);
        }
      await world.run("publish");
      mayMerge = change.mayMerge();
    };
    await world.settle();
    expect([mayMerge, change.mayMerge()]).toEqual([false, false]);
  });

  it("asks the forge nothing about a merge request's pipeline where there is no gate", async () => {
    const change = await world.review(BAD_LOOP, { base: CLEAN });
    const before = world.sim.requests.length;
    change.runPipeline().finish();
    await world.settle();
    expect(world.sim.requests).toHaveLength(before);
  });

  it("says what to do about a protected source branch", async () => {
    const change = world.open(BAD_LOOP, { branch: "develop" });
    change.repository.protect("develop");
    change.runPipeline().finish();
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).toMatch(new RegExp(`${WARNING}.*Allowed to merge`));
  });

  it("says what to do where pipelines need not succeed", async () => {
    world.sim.switches.pipelinesMustSucceed = false;
    expect(summaryOf(await world.review(BAD_LOOP))).toMatch(new RegExp(`${WARNING}.*Pipelines must succeed`));
  });
});
