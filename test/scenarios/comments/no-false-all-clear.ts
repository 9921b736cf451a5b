import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, CLEAN, GATE, LOOP, MENDED } from "../shop.ts";

onBothForges("never a false all-clear", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  it("passes a clean change with no inline comment, and accounts for every file", async () => {
    const change = await world.review({ ...MENDED, "logo.png": Uint8Array.of(0, 1, 2) });
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "success"]);
    expect(summaryOf(change)).toMatch(/No findings.*1 file skipped.*`logo.png`.*1 of 2 files reviewed/s);
  });

  it.each([
    ["answers rubbish", () => "Looks good to me!"],
    ["refuses", () => ({ ending: "refused" })],
    ["is cut off", () => ({ ending: "cut-off" })],
    ["rejects the key", () => Promise.reject(new PermanentError("The key was refused."))],
    ["is throttled", () => Promise.reject(new RetryableError("Slow down.", { retryAfterMs: 3_600_000 }))],
  ])("passes nothing when the model %s", async (_, script) => {
    world.script = script;
    const change = await world.review(MENDED);
    expect(checkOf(change)).toBe("failure");
    expect(summaryOf(change)).toMatch(/no all-clear|Review (waiting|failed)/);
    expect(summaryOf(change)).not.toContain("No findings");
  });

  it("names the files that a spent budget left out", async () => {
    world.restart({ RIFFLE_REVIEW_TOKENS: "1000" });
    const change = await world.review(MENDED);
    expect(checkOf(change)).toBe("failure");
    expect(summaryOf(change)).toMatch(
      /no all-clear.*\/riffle review.*Not reviewed.*`src\/cart.js`: .*budget/s,
    );
  });

  it("says plainly that only the model-free checks ran", async () => {
    world.restart({ RIFFLE_MODEL: "" });
    const change = await world.review({ ...BAD_LOOP, "src/cart.test.js": 'it.only("adds", () => {});\n' });
    expect(threadsOf(change)).toMatchObject([{ path: "src/cart.test.js", line: 1 }]);
    expect(summaryOf(change)).toContain("No model read this change (`checks-only`)");
  });

  it("does not pass under a policy that it cannot read", async () => {
    const change = await world.review(MENDED, {
      base: { ...CLEAN, ".riffle.yaml": "gate:\n  failOn: majr\n" },
    });
    expect(summaryOf(change)).toMatch(/policy has errors.*`.riffle.yaml:2`/s);
    expect(checkOf(change)).toBe(world.forge === "github" ? "failure" : undefined);
  });

  it("finishes the check of every head, and passes none that it did not review", async () => {
    const change = world.open(BAD_LOOP);
    const overtaken = change.head;
    world.script = async () => {
      world.script = undefined;
      await world.run("publish");
      change.push(MENDED);
    };
    await world.settle();
    expect([checkOf(change, overtaken), checkOf(change)]).toEqual(["failure", "success"]);
  });

  it("ends with a failed check and a way to retry when comments cannot be posted", async () => {
    world.sim.faults.add({ on: /^POST .*\/(reviews|discussions)$/, status: 500, times: 100 });
    const change = await world.review(BAD_LOOP);
    expect(checkOf(change)).toBe("failure");
    expect(summaryOf(change)).toMatch(/Review failed.*\/riffle review/);

    world.sim.faults.clear();
    expect(await world.queues.publish.redrive()).toBe(1);
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).not.toContain("Review failed");
  });

  it.runIf(world.forge === "github")("gives a merge queue its check with no model call", async () => {
    const change = await world.review(MENDED);
    const calls = world.prompts.length;
    const queued = change.enqueue();
    await world.settle();
    expect([checkOf(change, queued), world.prompts.length]).toEqual(["success", calls]);
  });
});
