import { MINUTE } from "@riffle/runtime/clock";
import { listPending } from "@riffle/runtime/records/pending";
import { beforeEach, expect, it } from "vitest";
import { onBothForges } from "../support/both-forges.ts";
import { limitRequests } from "../support/request-limit.ts";

const NARROWED = expect.stringMatching(/^Context is narrowed: the forge's rate limit/);
const BASE = {
  "src/price.ts": "export const price = 1;\nexport const tax = 2;\n",
  // Only the tree shows that this file exists.
  "hidden/cart.ts": 'import { tax } from "../src/price";\nexport const total = tax;\n',
  ".gitattributes": "hidden/** export-ignore\n",
};
const REMOVES_TAX = { "src/price.ts": "export const price = 1;\n" };

const many = (count: number, file: (n: number) => [string, string | Uint8Array]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));
/** GraphQL cannot carry these bytes, so each such file costs a request. */
const latin1 = (text: string) => Buffer.from(`caf\xe9 ${text}\n`, "latin1");

// GitHub lists a larger tree than `maxTreeEntries` folder by folder.
onBothForges("at 100 requests a minute", { simulator: { maxTreeEntries: 10_000 } }, (world) => {
  beforeEach(() => limitRequests(world, 100));

  const answered = (pattern: RegExp) =>
    world.sim.requests
      .filter(({ status }) => status === 200)
      .map(({ path, query }) => `${path}?${query}`)
      .filter((url) => pattern.test(url));

  async function firstReview(files, base) {
    const start = world.clock.now();
    const change = await world.review(files, { base });
    expect(world.clock.now() - start).toBeLessThan(5 * MINUTE);
    expect(change.comments()).toHaveLength(1);
    return change;
  }

  async function sweepTimes(sweeps: number) {
    for (let round = 0; round < sweeps; round++) {
      world.clock.advance(5 * MINUTE);
      await world.sweep();
      await world.settle();
    }
    expect((await listPending(world.store)).indexes).toEqual([]);
  }

  /** Nobody pushes until the index is whole. */
  async function expectCompleteIndexAfterSweeps(change, sweeps: number) {
    await sweepTimes(sweeps);
    const forIndex = () => answered(/archive|tarball|\/blobs\/|\/trees?\b.*recursive/).length;
    const before = forIndex();
    await world.push(change, { "src/price.ts": "export const price = 2;\n" });
    expect(forIndex()).toBe(before);
    const { notes, findings } = await world.artifact(change);
    expect(notes).toEqual([]);
    expect(JSON.stringify(findings)).toContain("hidden/cart.ts");
  }

  it("reviews a change to 22,000 files at once, and lists no part of the tree twice", async () => {
    const filler = many(22_000, (n) => [`part${n % 200}/file${n}.ts`, "export {};\n"]);
    const change = await firstReview(REMOVES_TAX, { ...filler, ...BASE });
    expect((await world.artifact(change)).notes).toEqual([NARROWED]);
    expect(change.comments()[0].body).toContain("Context is narrowed");

    await expectCompleteIndexAfterSweeps(change, 3);
    const pages = answered(/\/trees?\b/).filter((url) => /recursive=(1|true)/.test(url));
    expect(pages.length).toBeGreaterThan(200);
    // The few that were under way when a request beside them was refused.
    expect(pages.length - new Set(pages).size).toBeLessThan(16);
  }, 60_000);

  it("puts off the files that the archive hides, and fetches each once", async () => {
    const hidden = many(220, (n) => [`hidden/note${n}.txt`, latin1(`${n}`)]);
    const change = await firstReview(REMOVES_TAX, { ...hidden, ...BASE });
    expect((await world.artifact(change)).notes).toEqual([NARROWED]);

    await expectCompleteIndexAfterSweeps(change, 2);
    expect(answered(/\/blobs\//)).toHaveLength(220);
  });

  it("finishes an index that a push to the default branch began", async () => {
    const hidden = many(220, (n) => [`hidden/note${n}.txt`, latin1(`${n}`)]);
    const repository = world.sim.createRepository({ files: BASE });
    repository.push(hidden);
    await world.settle();
    expect(answered(/\/blobs\//).length).toBeLessThan(220);
    await sweepTimes(3);
    expect(answered(/\/blobs\//)).toHaveLength(220);
  });

  it("reads a change that alone takes more than a minute's requests", async () => {
    const change = await firstReview(
      many(120, (n) => [`notes/${n}.txt`, latin1(`${n}`)]),
      BASE,
    );
    const { coverage } = await world.artifact(change);
    expect(coverage.filter(({ state }) => state === "reviewed")).toHaveLength(120);
  });

  it("reviews without the archive while that is throttled", async () => {
    const on = /archive|tarball/;
    world.sim.faults.add({ on, status: "rate-limit", retryAfterSeconds: 240 });
    const change = await firstReview(REMOVES_TAX, BASE);
    expect((await world.artifact(change)).notes).toEqual([NARROWED]);
    await expectCompleteIndexAfterSweeps(change, 1);
  });
});
