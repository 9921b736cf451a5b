import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BAD_TAX, CLEAN, LOOP, TAX } from "../shop.ts";

const modules = (amount: number) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [`lib/m${n}.js`, `export const m${n} = ${n};\n`]),
  );

onBothForges("reading diffs", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  it("reads every page of a change that is too large for one diff", async () => {
    const change = await world.review({ ...modules(320), ...BAD_LOOP });
    expect((await world.artifact(change)).coverage).toHaveLength(321);
    expect(threadsOf(change)).toMatchObject([{ path: "src/cart.js", line: 3 }]);
  });

  it.each([false, true])("rebuilds a patch that the forge left out (old server: %s)", async (oldServer) => {
    Object.assign(world.sim.switches, { maxPatchBytes: 50, oldServer });
    const change = await world.review(BAD_LOOP);
    expect((await world.artifact(change)).findings).toMatchObject([
      { line: 3, anchor: { end: { kind: "added" } } },
    ]);
    expect(summaryOf(change)).toContain(LOOP.title);
  });

  it("loses no file past the forge's cap on a diff", async () => {
    world.sim.switches.maxFiles = 5;
    const change = await world.review({ ...modules(8), ...BAD_LOOP });
    expect((await world.artifact(change)).coverage).toHaveLength(9);
    expect(summaryOf(change)).toContain(LOOP.title);
  });

  it("names every changed file to the model, also those that it is not shown", async () => {
    const files = { ...modules(40), "package-lock.json": "{}\n", "logo.png": Uint8Array.of(0, 1) };
    await world.review(files);
    expect(world.prompts.length).toBeGreaterThan(0);
    for (const prompt of world.prompts)
      expect(Object.keys(files).filter((path) => !prompt.includes(path))).toEqual([]);
  });

  it("reviews what a force-push brings, even an older commit", async () => {
    const change = world.open(BAD_LOOP);
    const older = change.head;
    change.forcePush(change.repository.commit(BAD_TAX));
    await world.settle();
    change.forcePush(older);
    await world.settle();
    expect(threadsOf(change)).toMatchObject([
      { line: 27, resolved: true },
      { line: 3, resolved: false },
    ]);
  });

  it("leaves out what the target branch gained since the merge base", async () => {
    const change = world.open(BAD_LOOP);
    change.repository.push({ "src/theirs.js": `export const tax = ${TAX.quote};\n` });
    await world.settle();
    expect((await world.artifact(change)).coverage).toMatchObject([{ path: "src/cart.js" }]);
  });

  it("waits for a forge whose answers trail its webhook", async () => {
    const change = await world.review(BAD_TAX);
    world.sim.switches.lag = 2;
    await world.push(change, BAD_LOOP);
    expect(threadsOf(change).at(-1)).toMatchObject({ line: 3, commit: change.head });
  });

  it("reviews a change from a fork", async () => {
    expect(threadsOf(await world.review(BAD_LOOP, { fork: true }))).toHaveLength(1);
  });
});
