import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { expect, it, vi } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf } from "../../support/posted.ts";
import { BAD_LOOP, CLEAN, cart, GATE, LOOP, MENDED } from "../shop.ts";
import { repliesOf, talkIn } from "./talk.ts";

onBothForges("the gate", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  const { comment, reply } = talkIn(world);
  const lifted = world.forge === "github" ? "neutral" : "success";
  const failWith = (error: Error) => {
    world.script = () => Promise.reject(error);
  };

  it("is lifted by an override for one commit, which the summary records", async () => {
    const change = await world.review(BAD_LOOP);
    await comment(change, "/riffle override");
    expect(checkOf(change)).toBe("failure");
    expect(await comment(change, "/riffle override a hotfix for @everyone")).toContain("lifted");
    expect(checkOf(change)).toBe(lifted);
    expect(summaryOf(change)).toContain("**Gate overridden** by `maintainer`: a hotfix for `@everyone`");
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 2 }) });
    expect(checkOf(change)).toBe("failure");
  });

  it.each([
    ["is held", () => {}, { by: "outsider", fork: true, roleInFork: "writer" }],
    ["waits for the model", () => failWith(new RetryableError("Slow down")), {}],
    ["is inconclusive", () => failWith(new PermanentError("Wrong key")), {}],
    ["failed", () => world.sim.faults.add({ on: /compare|diffs|files/, status: 403, times: 50 }), {}],
  ])("can be overridden while the review %s", async (_, arrange, details) => {
    // A run that fails before it has read the policy knows of the gate from an earlier one.
    const { repository } = await world.review(MENDED);
    arrange();
    const change = repository.open({ files: BAD_LOOP, ...details });
    await world.settle();
    world.sim.faults.clear();
    expect(checkOf(change)).toBe("failure");
    await comment(change, "/riffle override read it myself");
    expect(checkOf(change)).toBe(lifted);
    expect(summaryOf(change)).toContain("read it myself");
  });

  it.each([
    ["stored", "nothing/"],
    ["expired", "artifacts/"],
    ["lost with the bucket", ""],
  ])("opens after a dismissal when the review is %s", async (_, prefix) => {
    const change = await world.review(BAD_LOOP);
    await world.store.erase(prefix);
    await reply(change, "/riffle dismiss");
    expect(checkOf(change)).toBe("success");
    expect(summaryOf(change)).toMatch(
      new RegExp(`#### Waived\\n\\n.*${LOOP.title}.*dismissed by \`maintainer\``),
    );
  });

  it("opens after a dismissal whose job died just after sending its reply", async () => {
    const change = await world.review(BAD_LOOP);
    const { send } = world.queues.publish;
    const sending = vi.spyOn(world.queues.publish, "send").mockImplementationOnce(send);
    sending.mockRejectedValueOnce(new RetryableError("Cut off"));
    await reply(change, "/riffle dismiss");
    expect(JSON.stringify(world.log.lines)).toContain("Cut off");
    expect([checkOf(change), repliesOf(change).length]).toEqual(["success", 1]);
  });

  it("says so when there is none", async () => {
    const change = await world.review(BAD_LOOP, { base: CLEAN });
    expect(await comment(change, "/riffle override why not")).toContain("no gate");
  });
});
