import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summariesOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, cart, LOOP, TAX } from "../shop.ts";

const POST_THREADS = /^POST .*\/(reviews|discussions)$/;
const POST_SUMMARY = /^POST .*\/(issues\/\d+\/comments|notes)$/;

onBothForges("no duplicate comment", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  const lines = (change) => threadsOf(change).map(({ line }) => line);

  it("posts once, however often a webhook is delivered", async () => {
    const change = world.open(BOTH_BAD);
    const deliveries = world.sim.webhooks.take();
    for (let round = 0; round < 3; round++) {
      world.sim.webhooks.pending.push(...deliveries, ...deliveries);
      await world.settle();
      world.clock.advance(600_000);
    }
    expect(lines(change)).toEqual([3, 27]);
    expect(summariesOf(change)).toMatchObject([{ edits: 0 }]);
  });

  it("repeats nothing after a rebase that moves every line", async () => {
    const change = await world.review(BOTH_BAD);
    change.repository.push({ "src/cart.js": cart({ above: 9 }) });
    const moved = { "src/cart.js": cart({ above: 9, loop: LOOP.quote, tax: TAX.quote }) };
    change.forcePush(change.repository.commit(moved));
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: false }, { resolved: false }]);
    expect(summaryOf(change)).toMatch(/2 still open.*src\/cart.js:12/s);
  });

  it("shows a reworded, requoted and recategorized finding as neither fixed nor new", async () => {
    const change = await world.review(BAD_LOOP);
    world.defects = [
      { quote: "sum += items[i].price", title: "Undefined is dereferenced", category: "error-handling" },
    ];
    change.push({ "src/cart.js": cart({ loop: LOOP.quote, above: 2 }) });
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
    expect(summaryOf(change)).toContain("**Findings:** 1 still open\n");
  });

  it("follows a file that is renamed", async () => {
    const change = await world.review(BAD_LOOP);
    change.push({ "src/cart.js": null, "src/basket.js": BAD_LOOP["src/cart.js"] });
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
    expect(summaryOf(change)).toContain("src/basket.js:3");
  });

  it("repeats nothing when the bucket is lost", async () => {
    const change = await world.review(BOTH_BAD);
    world.store.objects.clear();
    change.push({ "src/more.js": "export const more = 1;\n" });
    await world.settle();
    expect(lines(change)).toEqual([3, 27]);
    expect(summaryOf(change)).toContain(change.head.slice(0, 7));
  });

  it.each([502, "hang-up"] as const)(
    "reads back after writes that landed but answered %s",
    async (status) => {
      for (const on of [POST_THREADS, POST_SUMMARY]) world.sim.faults.add({ on, status, effect: "applied" });
      const change = await world.review(BOTH_BAD);
      expect(lines(change)).toEqual([3, 27]);
      expect(summariesOf(change)).toHaveLength(1);
      expect(world.sim.requests.filter(({ method }) => method === "DELETE")).toEqual([]);
    },
  );

  it("sends again what did not land", async () => {
    world.sim.faults.add({ on: POST_THREADS, status: 502, skip: world.forge === "gitlab" ? 1 : 0 });
    expect(lines(await world.review(BOTH_BAD))).toEqual([3, 27]);
  });

  it("removes its own copies of writes that landed late", async () => {
    for (const on of [POST_THREADS, POST_SUMMARY]) world.sim.faults.add({ on, status: 504, effect: "late" });
    const change = await world.review(BAD_LOOP);
    await world.sim.faults.landLateWrites();
    expect([lines(change), summariesOf(change).length]).toEqual([[3, 3], 2]);
    change.push({ "src/more.js": "export const more = 1;\n" });
    await world.settle();
    expect([lines(change), summariesOf(change).length]).toEqual([[3], 1]);
  });

  it("posts only the newer review when a push overtakes the older", async () => {
    const change = world.open(BAD_LOOP);
    await world.deliver();
    await world.run("review");
    change.push(BOTH_BAD);
    await world.run("publish");
    expect(threadsOf(change)).toEqual([]);
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ commit: change.head }, { commit: change.head }]);
  });

  it("changes nothing when every publish job is replayed", async () => {
    const change = await world.review(BAD_LOOP);
    await world.push(change, BOTH_BAD);
    const seen = () => [change.threads(), change.comments(), change.checks().at(-1)];
    const before = seen();
    world.clock.advance(600_000);
    for (const message of world.queues.publish.sent.toReversed()) await world.queues.publish.send(message);
    await world.settle();
    expect(seen()).toEqual(before);
  });

  it("starts nothing for its own comments, or for a new title", async () => {
    const change = await world.review(BAD_LOOP);
    const before = [world.prompts.length, world.writes().length];
    change.edit({ title: "Another title" });
    await world.settle();
    expect([world.prompts.length, world.writes().length]).toEqual(before);
  });
});
