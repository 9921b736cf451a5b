import { MINUTE } from "@riffle/runtime/clock";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "@riffle/runtime/queue/queue";
import { describe, expect, it } from "vitest";
import { BUG, FIX, startPipeline, summaryOf } from "../../test/support/pipeline.ts";

describe.each(["github", "gitlab"])("the sweep on %s", (forge) => {
  async function started(options) {
    const riffle = await startPipeline(forge, options);
    await riffle.sweep();
    riffle.clock.advance(MINUTE);
    return riffle;
  }

  it("reviews what a lost webhook missed, once, and not the backlog", async () => {
    const riffle = await startPipeline(forge);
    const backlog = riffle.repository.open({ files: BUG });
    await riffle.pass(10);
    const change = riffle.repository.open({ files: BUG });
    await riffle.pass(15);
    expect([backlog.threads().length, change.threads().length]).toEqual([0, 1]);
    change.push(FIX);
    await riffle.pass(30);
    expect(change.threads()).toMatchObject([{ resolved: true }]);
    expect(riffle.reviewQueue.sent).toHaveLength(2);
    expect(await riffle.store.list("pending/")).toEqual([]);
  });

  it("does not loop on a draft, and notices when it becomes ready", async () => {
    const riffle = await started();
    const change = riffle.repository.open({ files: BUG, draft: true });
    await riffle.pass(20);
    expect(riffle.reviewQueue.sent).toHaveLength(1);
    change.setDraft(false);
    await riffle.pass(5);
    expect(change.threads()).toHaveLength(1);
  });

  it("does not loop on a change that cannot be read", async () => {
    const riffle = await started();
    const change = riffle.repository.open({ files: BUG });
    riffle.simulator.faults.add({ on: /GET .*(pulls|merge_requests)\/\d+$/, status: 404, times: Infinity });
    await riffle.pass(90);
    expect(riffle.reviewQueue.sent).toHaveLength(1);
    expect((await riffle.record(change)).run.status).toBe("failed");
  });

  it("catches up after an outage of the forge", async () => {
    const riffle = await started();
    const change = riffle.repository.open({ files: BUG });
    riffle.simulator.faults.add({
      on: /(pulls|merge_requests)$/,
      status: "rate-limit",
      retryAfterSeconds: 3600,
      times: Infinity,
    });
    await riffle.pass(600, 200);
    riffle.simulator.faults.clear();
    await riffle.pass(100, 100);
    expect(change.threads()).toHaveLength(1);
  });

  it("finishes the check of a job that crashed on every attempt, and says how to retry", async () => {
    const riffle = await started({ files: { ".riffle.yaml": "gate:\n  failOn: major\n" } });
    await riffle.run();
    const change = riffle.repository.open({ files: BUG });
    await riffle.deliver();
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const [message] = await riffle.reviewQueue.receive(1);
      await new Promise((crashed) => {
        riffle.model.beforeCall = () => new Promise(() => crashed());
        void riffle.workers.review(message, new AbortController().signal);
      });
      await riffle.consumers.publish.drain();
      riffle.clock.advance(VISIBILITY_MS);
      await riffle.sweep();
    }
    expect(change.checks().at(-1).state).toBe("running");
    await riffle.pass(60, 20);
    expect(change.checks().at(-1).state).toBe("failure");
    expect(summaryOf(change)).toMatch(/ran out of attempts.*\/riffle review/s);
    expect(await riffle.reviewQueue.depth()).toEqual({ pending: 0, dead: 1 });
  });

  it("sends a stored review on again when its publish job vanished", async () => {
    const riffle = await started();
    const change = riffle.repository.open({ files: BUG });
    await riffle.deliver();
    await riffle.consumers.review.drain();
    for (const _ of riffle.publishQueue.sent) await (await riffle.publishQueue.receive(1))[0].acknowledge();
    await riffle.pass(50, 25);
    expect([change.threads().length, riffle.log.metrics.Reviews]).toEqual([1, 1]);
  });
});

it("with a person's token, sweeps only the repositories whose webhooks have arrived", async () => {
  const riffle = await startPipeline("github", { simulated: { auth: "token" } });
  await riffle.pass(10, 10);
  riffle.clock.advance(MINUTE);
  const change = riffle.repository.open({ files: BUG });
  await riffle.run();
  const unconnected = riffle.simulator.createRepository().open({ files: BUG });
  change.push(FIX);
  await riffle.pass(10);
  expect(change.threads()).toMatchObject([{ resolved: true }]);
  expect(unconnected.comments()).toEqual([]);
});
