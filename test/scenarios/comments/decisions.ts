import { sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import { changeSlot } from "@riffle/runtime/records/change";
import { updateRecord } from "@riffle/runtime/records/record";
import { replySlot } from "@riffle/runtime/records/replies";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, CLEAN, cart, GATE, LOOP, MENDED } from "../shop.ts";

const MOVED = { "src/cart.js": cart({ loop: LOOP.quote, above: 4 }) };

onBothForges("a person's decision stands", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  const first = (change) => threadsOf(change)[0]!;

  it("keeps a thread that a member resolved closed, through rewording and a lost bucket", async () => {
    const change = await world.review(BAD_LOOP);
    expect(checkOf(change)).toBe("failure");
    change.resolve(first(change));
    await world.settle();
    expect(checkOf(change)).toBe("success");

    world.store.objects.clear();
    world.defects = [{ quote: "items[i].price", title: "Undefined is dereferenced" }];
    await world.push(change, MOVED);
    expect(threadsOf(change)).toMatchObject([{ resolved: true }]);
    expect(summaryOf(change)).toContain("1 settled by a member");
  });

  it("never posts again what a member deleted", async () => {
    const change = await world.review(BAD_LOOP);
    change.deleteComment(first(change).comments[0]!);
    await world.push(change, MOVED);
    world.store.objects.clear();
    await world.push(change, BAD_LOOP);
    expect(threadsOf(change)).toEqual([]);
    expect(summaryOf(change)).toMatch(new RegExp(`${LOOP.title}.*deleted by a member`));
  });

  it("respects a decision that is made while a review is under way", async () => {
    const change = await world.review(BAD_LOOP);
    change.push(MOVED);
    await world.deliver();
    await world.run("review");
    change.resolve(first(change));
    await world.run("publish");
    expect([first(change).resolved, checkOf(change)]).toEqual([true, "success"]);
  });

  it("carries on when a thread is deleted just before it would be resolved", async () => {
    const change = await world.review(BAD_LOOP);
    world.sim.faults.onRequest(({ kind, path }) => {
      const editsComment = kind === "write" && /(comments|notes)\/\d+$/.test(path);
      if (editsComment && first(change)) change.deleteComment(first(change).comments[0]!);
    });
    await world.push(change, MENDED);
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "success"]);
  });

  it("holds back a finished review when the change is paused before it is posted", async () => {
    const change = world.open(BAD_LOOP);
    await world.deliver();
    await world.run("review");
    const slot = changeSlot({ repository: change.repository.ref, number: change.number });
    await updateRecord(world.store, slot, (record) => ({ ...record, paused: true }));
    await world.settle();
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "failure"]);
    expect(summaryOf(change)).toContain("/riffle resume");
  });

  it("lifts the gate when a queued reply dismisses the finding", async () => {
    const change = await world.review(BAD_LOOP);
    const { findings, runId } = await world.artifact(change);
    const job = { deliveryId: "d", repository: change.repository.ref, number: change.number };
    const reply = { ...job, type: "reply", replyId: "r", commentId: first(change).comments[0]!.id } as const;
    const waiver = { how: "dismissed", by: "maintainer", entitled: true } as const;
    const settle = { fingerprint: findings[0]!.fingerprint, as: "dismissed", waiver } as const;
    await updateRecord(world.store, replySlot(reply), (record) => ({ ...record, body: "Noted.", settle }));
    await sendPublishJob(world.queues.publish, reply);
    await sendPublishJob(world.queues.publish, { ...job, type: "artifact", runId });
    await world.settle();
    expect([first(change).resolved, first(change).comments.length, checkOf(change)]).toEqual([
      true,
      2,
      "success",
    ]);
  });

  it("leaves open a fixed thread that a member reopened", async () => {
    const change = await world.review(BAD_LOOP);
    await world.push(change, MENDED);
    change.unresolve(first(change));
    for (const more of ["1", "2"])
      await world.push(change, { "src/more.js": `export const more = ${more};\n` });
    expect(threadsOf(change)).toMatchObject([
      { resolved: false, body: expect.stringContaining("**Reopened**") },
    ]);
  });

  it("counts a finding again when a member takes the resolution back", async () => {
    const change = await world.review(BAD_LOOP);
    change.resolve(first(change));
    await world.push(change, MOVED);
    change.unresolve(first(change));
    await world.push(change, BAD_LOOP);
    expect([first(change).resolved, checkOf(change)]).toEqual([false, "failure"]);
  });

  it("does not take the click of an author who is no member for a decision", async () => {
    const change = await world.review(BAD_LOOP);
    change.repository.setRole("author", "reader");
    change.resolve(first(change), { by: "author" });
    await world.settle();
    expect([first(change).resolved, checkOf(change)]).toEqual([false, "failure"]);
  });

  it("does not take its own resolution for a decision, also where the forge hides who resolved", async () => {
    world.sim.switches.hideAppResolver = true;
    const change = await world.review(BAD_LOOP);
    await world.push(change, MENDED);
    expect(first(change).resolved).toBe(true);
    world.store.objects.clear();
    await world.push(change, BAD_LOOP);
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
  });

  it.runIf(world.forge === "gitlab")("reopens a standing finding that was resolved on push", async () => {
    world.sim.switches.resolveOnPush = true;
    const change = await world.review(BAD_LOOP);
    change.push({ "src/cart.js": cart({ loop: `${LOOP.quote} && true` }) });
    expect(first(change).resolvedByPush).toBe(true);
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
  });

  it.runIf(world.forge === "gitlab")(
    "carries on with a former account's threads after a token is replaced",
    async () => {
      const change = await world.review(BAD_LOOP);
      const { former } = world.sim.rotateToken();
      world.restart({ GITLAB_FORMER_ACCOUNT_IDS: String(former.id) });
      await world.push(change, MOVED);
      await world.push(change, MENDED);
      expect(threadsOf(change)).toMatchObject([{ resolved: true }]);
      await world.push(change, BAD_LOOP);
      expect(threadsOf(change)).toMatchObject([{ resolved: false }]);
    },
  );
});
