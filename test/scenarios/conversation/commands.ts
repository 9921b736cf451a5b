import { replyBody } from "@riffle/engine/lifecycle/bodies";
import { DAY } from "@riffle/runtime/clock";
import { modeSlot } from "@riffle/runtime/records/mode";
import { updateRecord } from "@riffle/runtime/records/record";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, GATE, LOOP, MENDED, TAX } from "../shop.ts";
import { repliesOf, talkIn } from "./talk.ts";

const FORK = { by: "outsider", fork: true };

onBothForges("commands", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  const { comment, reply } = talkIn(world);
  const setMode = (mode) => updateRecord(world.store, modeSlot(), (record) => ({ ...record, mode }));

  it("reviews a draft on request, reuses that, and starts afresh for a full review", async () => {
    const change = await world.review(BAD_LOOP, { draft: true });
    expect(await comment(change, "/riffle review")).toContain(change.head.slice(0, 7));
    const calls = world.prompts.length;
    await comment(change, "/riffle review");
    expect(world.prompts).toHaveLength(calls);
    expect(await comment(change, "/riffle full review")).toContain("afresh");
    expect(world.prompts.length).toBeGreaterThan(calls);
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("pauses, and on resuming reviews what was pushed meanwhile", async () => {
    const change = await world.review(BAD_LOOP);
    expect(await comment(change, "/riffle pause")).toContain("paused");
    await world.push(change, BOTH_BAD);
    expect(threadsOf(change)).toHaveLength(1);
    expect(await comment(change, "/riffle resume")).toContain("resumed");
    expect(threadsOf(change)).toHaveLength(2);
  });

  it("helps, hints, and answers each of several commands", async () => {
    const change = await world.review(MENDED);
    await comment(change, "/riffle help\n/riffle reveiw\n/riffel pause");
    expect(repliesOf(change)).toEqual([
      expect.stringContaining("`/riffle override <why>`"),
      "Did you mean `/riffle review`?",
      "Did you mean `/riffle pause`?",
    ]);
    expect(change.quickActions).toEqual([]);
  });

  it("acts once however often a command is delivered, even with the bucket lost", async () => {
    const change = await world.review(BAD_LOOP);
    change.comment("/riffle full review\n/riffle pause");
    const [delivery] = world.sim.webhooks.take();
    const deliver = async () => {
      world.clock.advance(DAY);
      await world.sim.webhooks.send(delivery!, (request) => world.pipeline().app.fetch(request));
      await world.run("review");
    };
    await deliver();
    await deliver();
    await comment(change, "/riffle resume");
    const calls = world.prompts.length;
    world.store.objects.clear();
    await deliver();
    await world.settle();
    expect([repliesOf(change).length, world.prompts.length]).toEqual([3, calls]);
    await world.push(change, BOTH_BAD);
    expect(threadsOf(change)).toHaveLength(2);
  });

  it("acts on an edit only if it adds a command", async () => {
    const change = await world.review(MENDED);
    const written = change.comment("Looks fine.");
    for (const body of ["Looks fine.\n/riffle help", "Looks good.\n/riffle help", "/riffle help me"]) {
      await world.settle();
      change.editComment(written, body);
    }
    await world.settle();
    expect(repliesOf(change)).toHaveLength(1);
  });

  it("does nothing for an outsider, a reader, a bot, a quote or a code block", async () => {
    const change = await world.review(BAD_LOOP, { base: { ...CLEAN, ...GATE } });
    world.sim.addUser("helper-bot", { role: "writer", bot: true });
    const commands = [
      "full review",
      "pause",
      "dismiss",
      "remember x",
      "ask why",
      "override x",
      "help",
      "hlep",
    ];
    const body = commands.map((command) => `/riffle ${command}`).join("\n");
    const state = () => [
      world.writes().length,
      world.prompts.length,
      [...world.store.objects].map(([key, { etag }]) => key + etag),
    ];
    const before = state();
    for (const by of ["outsider", "reader", "helper-bot"]) await reply(change, body, by);
    await comment(change, `> /riffle pause\n\n\`\`\`\n${body}\n\`\`\``);
    expect(state()).toEqual(before);
  });

  it("holds an outsider's change until a member asks, for that head only", async () => {
    const change = await world.review(BAD_LOOP, FORK);
    await comment(change, "/riffle review", "outsider");
    await comment(change, "/riffle resume");
    expect(world.prompts).toEqual([]);
    await comment(change, "/riffle review");
    expect(threadsOf(change)).toHaveLength(1);
    await world.push(change, BOTH_BAD);
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).toContain("/riffle review");
  });

  it.each(["arrives", "is lost"])(
    "does not approve a push that follows the comment, whose webhook %s",
    async (fate) => {
      const change = await world.review(BAD_LOOP, FORK);
      change.comment("/riffle review");
      await world.deliver();
      change.push(BOTH_BAD);
      if (fate === "is lost") world.sim.webhooks.take();
      await world.settle();
      expect([world.prompts, repliesOf(change)]).toEqual([
        [],
        [expect.stringContaining("after your comment")],
      ]);
      await comment(change, "/riffle review");
      expect(threadsOf(change)).toHaveLength(2);
    },
  );

  it("does nothing when off, and in shadow reviews without a word", async () => {
    const change = await world.review(BAD_LOOP, { draft: true });
    const writes = world.writes().length;
    await setMode("off");
    await comment(change, "/riffle review");
    await setMode("shadow");
    await comment(change, "/riffle ask why?\n/riffle remember tabs");
    expect([world.prompts, await world.store.list("memory/")]).toEqual([[], []]);
    await comment(change, "/riffle review");
    expect((await world.artifact(change)).findings).toHaveLength(1);
    expect(world.writes()).toHaveLength(writes);
  });

  it("falls silent after a hundred replies, and still obeys", async () => {
    const change = await world.review(BAD_LOOP);
    for (let key = 0; key < 100; key++)
      change.comment(replyBody(`${key}`, "Hello"), { by: world.sim.riffle.login });
    world.sim.webhooks.take();
    expect(await comment(change, "/riffle help\n/riffle pause")).toBe("");
    await world.push(change, BOTH_BAD);
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("says that a closed change is not reviewed", async () => {
    const change = await world.review(MENDED);
    change.close();
    expect(await comment(change, "/riffle full review")).toContain("closed");
  });
});

onBothForges("commands under a personal token", { base: CLEAN, simulator: { auth: "token" } }, (world) => {
  it("tells its owner's commands from its own replies", async () => {
    const change = await world.review(MENDED);
    await talkIn(world).comment(change, "/riffle help", world.sim.riffle.login);
    expect(repliesOf(change)).toHaveLength(1);
  });
});
