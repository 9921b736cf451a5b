import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BAD_TAX, BOTH_BAD, CLEAN, cart, LOOP, MENDED, TAX } from "../shop.ts";

onBothForges("a comment is resolved only on evidence", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  const resolved = (change) => threadsOf(change).map((thread) => thread.resolved);

  it("resolves the thread that a push fixes, and reopens it when the defect is back", async () => {
    const change = await world.review(BOTH_BAD);
    await world.push(change, BAD_TAX);
    expect(resolved(change)).toEqual([true, false]);
    expect(threadsOf(change)[0]!.body).toContain(`**Fixed** in \`${change.head.slice(0, 7)}\``);
    expect(summaryOf(change)).toContain("1 still open · 1 fixed");

    await world.push(change, BOTH_BAD);
    expect(resolved(change)).toEqual([false, false]);
    expect(threadsOf(change)[0]!.body).toMatch(/^> \*\*Back again\*\*.*\n\n\*\*P2/);
  });

  it("does not take the model's silence for a fix", async () => {
    const change = await world.review(BAD_LOOP);
    world.defects = [];
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 1 }) });
    expect(resolved(change)).toEqual([false]);
    expect(summaryOf(change)).toContain("1 still open");
  });

  it("leaves a thread open when the rewritten code could not be reviewed", async () => {
    const change = await world.review(BAD_LOOP);
    world.script = () => "I would rather not.";
    await world.push(change, MENDED);
    expect(resolved(change)).toEqual([false]);
  });

  it("leaves a thread open when its file is excluded from then on", async () => {
    const change = await world.review(BAD_LOOP);
    change.repository.push({ ".riffle.yaml": "exclude:\n  files: [src/cart.js]\n" });
    await world.push(change, { ...MENDED, "src/more.js": "export const more = 1;\n" });
    expect(summaryOf(change)).toContain("1 file skipped");
    expect(resolved(change)).toEqual([false]);
  });

  it("keeps one of two findings on a line open when the other is fixed", async () => {
    const price = { quote: "items[i].price", title: "Quantity is ignored", category: "compatibility" };
    world.defects = [LOOP, price];
    const change = await world.review(BAD_LOOP);
    await world.push(change, MENDED);
    const isResolved = (title) => threadsOf(change).find(({ body }) => body.includes(title))!.resolved;
    expect([threadsOf(change).length, isResolved(LOOP.title), isResolved(price.title)]).toEqual([
      2,
      true,
      false,
    ]);
  });

  it("says in the comment that it is fixed when it may not resolve", async () => {
    const change = await world.review(BAD_LOOP);
    if (world.forge === "github")
      world.sim.switches.permissions = { ...world.sim.switches.permissions, contents: "read" };
    else world.sim.faults.add({ on: /^PUT .*\/discussions\/\w+$/, status: 403, times: 10 });
    await world.push(change, MENDED);
    expect(threadsOf(change)).toMatchObject([
      { resolved: false, body: expect.stringContaining("**Fixed**") },
    ]);

    await world.push(change, { "src/more.js": "export const more = 1;\n" });
    expect(summaryOf(change)).toContain("No findings");
    expect(threadsOf(change)[0]!.comments).toMatchObject([{ edits: 1 }]);
  });
});
