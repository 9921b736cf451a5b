import { DAY, MINUTE } from "@riffle/runtime/clock";
import { budgetSlot } from "@riffle/runtime/records/budget";
import { modeSlot } from "@riffle/runtime/records/mode";
import { updateRecord } from "@riffle/runtime/records/record";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { repliesOf } from "../conversation/talk.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, GATE, LOOP, MENDED, TAX } from "../shop.ts";

onBothForges("recovery", { base: { ...CLEAN, ...GATE }, defects: [LOOP, TAX] }, (world) => {
  async function sweepAfter(milliseconds: number): Promise<void> {
    world.clock.advance(milliseconds);
    await world.sweep();
    await world.settle();
  }

  it("carries out a command whose webhook was lost, once", async () => {
    await world.sweep();
    const change = await world.review(BAD_LOOP);
    change.reply(threadsOf(change)[0]!, "/riffle dismiss It is meant.");
    world.sim.webhooks.take();
    for (let sweeps = 0; sweeps < 3; sweeps++) await sweepAfter(5 * MINUTE);
    expect([threadsOf(change)[0]!.resolved, repliesOf(change).length, checkOf(change)]).toEqual([
      true,
      1,
      "success",
    ]);

    const requests = world.sim.requests.length;
    await sweepAfter(5 * MINUTE);
    expect(world.sim.requests.slice(requests).filter(({ path }) => /graphql|discussions/.test(path))).toEqual(
      [],
    );
  });

  it("does not let a lost pause undo a later resume", async () => {
    await world.sweep();
    const change = await world.review(BAD_LOOP);
    change.comment("/riffle pause");
    world.sim.webhooks.take();
    world.clock.advance(MINUTE);
    change.comment("/riffle resume");
    await world.settle();
    await sweepAfter(5 * MINUTE);
    expect(repliesOf(change).at(-1)).toContain("after a later command");
    await world.push(change, BOTH_BAD);
    expect(threadsOf(change)).toHaveLength(2);
  });

  it("goes on by itself when the daily budget has renewed", async () => {
    await sweepAfter(DAY - (world.clock.now() % DAY));
    await updateRecord(world.store, budgetSlot(world.clock.now()), (day) => ({ ...day, spent: 1e12 }));
    const change = await world.review(BAD_LOOP);
    await sweepAfter(DAY / 2);
    expect(summaryOf(change)).toContain("RIFFLE_DAILY_TOKENS");
    await sweepAfter(DAY / 2);
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).not.toContain("RIFFLE_DAILY_TOKENS");
  });

  it("gives up on a daily budget that never covers the change", async () => {
    world.restart({ RIFFLE_DAILY_TOKENS: "1" });
    await world.review(BAD_LOOP);
    for (let days = 0; days < 6; days++) await sweepAfter(DAY);
    expect(world.log.metrics.Reviews).toBe(4);
    expect(await world.store.list("pending/")).toEqual([]);
  });

  it.each(["off", "shadow"])(
    "finishes a running check, and posts nothing else, when the mode turns %s",
    async (mode) => {
      const change = world.open(BAD_LOOP);
      world.script = async () => {
        await world.run("publish");
        await updateRecord(world.store, modeSlot(), (record) => ({ ...record, mode }));
        world.clock.advance(MINUTE);
        return undefined;
      };
      await world.settle();
      await sweepAfter(MINUTE);
      expect(change.checks().at(-1)).toMatchObject({ state: "failure", title: "Review on hold" });
      expect([change.threads(), change.comments()]).toEqual([[], []]);
    },
  );

  it("does not pass the head of a change that is closed before its review ends", async () => {
    const change = await world.review(BAD_LOOP);
    world.sim.faults.add({ on: /compare/, status: "rate-limit", retryAfterSeconds: 600 });
    await world.push(change, BOTH_BAD);
    change.close();
    await world.settle();
    expect(checkOf(change)).toBe("failure");
  });

  it("passes nothing while the forge refuses a repository's very first review", async () => {
    world.sim.faults.add({ on: /compare/, status: "rate-limit", retryAfterSeconds: 600 });
    expect(checkOf(await world.review(BAD_LOOP))).toBe(world.forge === "github" ? "failure" : undefined);
  });

  it("posts no overtaken finding on code that was rewritten and could not be re-checked", async () => {
    const change = world.open(BAD_LOOP);
    await world.deliver();
    await world.run("review");
    world.script = () => ({ ending: "refused" });
    await world.push(change, MENDED);
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "failure"]);
  });

  it("starts the thread of an overtaken finding whose file went and came back", async () => {
    const added = { "src/more.js": `export const more = ${TAX.quote};\n` };
    const change = world.open(added);
    await world.deliver();
    await world.run("review");
    world.script = () => ({ ending: "refused" });
    await world.push(change, { ...MENDED, "src/more.js": null });
    expect(threadsOf(change)).toEqual([]);
    world.script = undefined;
    await world.push(change, added);
    expect(threadsOf(change)).toMatchObject([{ path: "src/more.js" }]);
  });

  it("keeps a thread resolved when its defect came back and went again before that was posted", async () => {
    const change = await world.review(BAD_LOOP);
    await world.push(change, MENDED);
    change.push(BAD_LOOP);
    await world.deliver();
    await world.run("review");
    await world.push(change, MENDED);
    expect([threadsOf(change)[0]!.resolved, checkOf(change)]).toEqual([true, "success"]);
  });

  it("judges the threads that were posted while the next review ran, also with the cache lost", async () => {
    await world.sweep();
    const change = world.open(BAD_LOOP);
    await world.deliver();
    await world.run("review");
    const stop = world.sim.faults.onRequest(async ({ method, path }) => {
      if (method !== "POST" || !/reviews$|discussions$/.test(path)) return;
      stop();
      change.push(MENDED);
      await world.store.erase("cache/");
      await world.deliver();
      await world.run("review");
    });
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
    await sweepAfter(5 * MINUTE);
    expect([threadsOf(change)[0]!.resolved, checkOf(change)]).toEqual([true, "success"]);
  });

  it("does not pass an earlier head on a decision that was taken back", async () => {
    const change = await world.review(BAD_LOOP);
    change.resolve(threadsOf(change)[0]!);
    const earlier = change.push({ "src/more.js": "export const more = 1;\n" });
    await world.settle();
    change.unresolve(threadsOf(change)[0]!);
    await world.push(change, BOTH_BAD);
    world.clock.advance(10 * MINUTE);
    const replayed = world.queues.publish.sent.filter(({ body }) => body.includes('"artifact"'));
    for (const message of replayed) await world.queues.publish.send(message);
    await world.settle();
    expect(checkOf(change, earlier)).toBe("failure");
  });

  it("sweeps one forge while the other does not answer", async () => {
    const other =
      world.forge === "github"
        ? { GITLAB_TOKEN: "x", GITLAB_URL: "http://127.0.0.1:1" }
        : { GITHUB_TOKEN: "x", GITHUB_REPOSITORIES: "a/b", GITHUB_API_URL: "http://127.0.0.1:1" };
    // Both addresses reach this simulator, in process.
    world.sim.faults.add({
      on: world.forge === "github" ? /^GET \/(user|projects)$/ : /^GET \/repos\//,
      status: "rate-limit",
      times: Infinity,
    });
    world.restart(other);
    await world.sweep();
    const change = world.open(BAD_LOOP);
    world.sim.webhooks.take();
    await sweepAfter(5 * MINUTE);
    expect(threadsOf(change)).toHaveLength(1);
    expect(world.log.lines.filter(({ message }) => message === "sweep failed")).toHaveLength(1);
  });
});
