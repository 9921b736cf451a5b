import { GUARD_REASON, MEMORY_PATH } from "@riffle/engine/policy/memory";
import { createForges } from "@riffle/platforms/forges";
import { fromSettings } from "@riffle/review/dependencies";
import { createReviewHandler } from "@riffle/review/handler";
import { DAY } from "@riffle/runtime/clock";
import { feedbackSlot } from "@riffle/runtime/records/feedback";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { expect, it, onTestFinished, vi } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { plantedSecrets } from "../../support/planted-secrets.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, cart, LOOP, TAX } from "../shop.ts";
import { talkIn } from "./talk.ts";

const SLIGHT = { ...LOOP, severity: "minor" };
const REWORDED = {
  ...SLIGHT,
  quote: "items[i].price",
  title: "Undefined is read",
  category: "error-handling",
};
const idIn = (reply: string) => /`\/riffle forget (\S+)`/.exec(reply)![1];

onBothForges("memory", { base: CLEAN, defects: [SLIGHT] }, (world) => {
  const { comment, reply } = talkIn(world);
  const entriesOf = async ({ repository }) =>
    (await readRecord(world.store, memorySlot(repository.ref))).entries;
  /** Another change in the same repository. */
  async function next({ repository }, files = BAD_LOOP) {
    const change = repository.open({ files });
    await world.settle();
    return change;
  }
  const reported = async (change) => (await world.artifact(change)).findings.map(({ path }) => path).sort();

  it("holds a dismissal through rewording, a rebase and a new change, until it is forgotten", async () => {
    const change = await world.review(BAD_LOOP);
    const answer = await reply(change, "/riffle dismiss false_positive the list is padded");
    expect(await entriesOf(change)).toMatchObject([
      {
        content: "the list is padded",
        metadata: { author: "maintainer" },
        context: { feedbackType: "false_positive", scope: "file", sourcePR: change.number },
      },
    ]);
    world.defects = [REWORDED];
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 5 }) });
    change.repository.push({ "README.md": "# Shop\n" });
    change.rebase();
    await world.settle();
    expect(threadsOf(change)).toMatchObject([{ resolved: true, body: expect.stringContaining("Dismissed") }]);
    const moved = { "src/cart.js": cart({ loop: LOOP.quote, above: 9 }) };
    expect((await world.artifact(await next(change, moved))).candidates).toMatchObject([
      { outcome: "suppressed" },
    ]);

    expect(await comment(change, `/riffle forget ${idIn(answer)}`)).toContain("Forgot");
    expect(threadsOf(await next(change, moved))).toHaveLength(1);
  });

  it("settles a thread that is resolved by hand for that change alone", async () => {
    const change = await world.review(BAD_LOOP);
    change.resolve(threadsOf(change)[0]!);
    expect(threadsOf(await next(change))).toHaveLength(1);
  });

  it("hides a major finding later only as an accepted risk, and says so", async () => {
    world.defects = [LOOP];
    const change = await world.review(BAD_LOOP);
    expect(await reply(change, "/riffle dismiss wont_fix too rare")).toMatch(
      /this change only.*only as `accepted_risk`/,
    );
    const second = await next(change);
    expect((await world.artifact(second)).candidates).toMatchObject([
      { outcome: "kept", reason: GUARD_REASON },
    ]);
    expect(await reply(second, "/riffle dismiss accepted_risk")).toContain("will not show it");
    expect(await reported(await next(change))).toEqual([]);
  });

  it.each([
    ["file", ["lib/a.js", "src/shop/b.js"]],
    ["subsystem", ["lib/a.js"]],
    ["global", []],
  ])("keeps scope %s", async (scope, left) => {
    const bad = BAD_LOOP["src/cart.js"];
    const change = await world.review({ "src/shop/a.js": bad });
    await reply(change, `/riffle dismiss --scope ${scope}`);
    const files = { "src/shop/a.js": bad, "src/shop/b.js": `// B\n${bad}`, "lib/a.js": `// A\n${bad}` };
    expect(await reported(await next(change, files))).toEqual(left);
  });

  it("lets a dismissal expire", async () => {
    const change = await world.review(BAD_LOOP);
    expect(await reply(change, "/riffle dismiss --expires 30d")).toMatch(/until \d{4}-/);
    expect(await reported(await next(change))).toEqual([]);
    vi.useFakeTimers({ toFake: ["Date"], now: world.clock.now() + 31 * DAY });
    onTestFinished(() => void vi.useRealTimers());
    world.clock.advance(31 * DAY);
    expect(await reported(await next(change))).toEqual(["src/cart.js"]);
  });

  it("dismisses a finding that has no thread by its fingerprint", async () => {
    world.defects = [{ ...LOOP, severity: "info" }];
    const change = await world.review(BAD_LOOP);
    const [{ fingerprint }] = (await world.artifact(change)).findings;
    expect(summaryOf(change)).toContain(fingerprint);
    expect(await comment(change, "/riffle dismiss")).toContain("<fingerprint>");
    expect(await comment(change, "/riffle dismiss 0123456789abcdef")).toContain("no finding");
    await comment(change, `/riffle dismiss ${fingerprint} not_relevant`);
    expect(summaryOf(change)).not.toContain(LOOP.title);
  });

  it("dismisses a masked secret for one change only", async () => {
    const change = await world.review({ "src/keys.js": `${plantedSecrets("added")[0]!.line}\n` });
    expect(await reply(change, "/riffle dismiss accepted_risk")).toContain("this change only");
    expect([threadsOf(change)[0]!.resolved, await entriesOf(change)]).toEqual([true, []]);
  });

  it("tells reviews of the files that a convention concerns, from the bucket and the file", async () => {
    const entries = [{ id: "adr-1", type: "adr", content: "Prices are cents." }];
    const change = await world.review(BAD_LOOP, {
      base: { ...CLEAN, [MEMORY_PATH]: JSON.stringify({ entries }) },
    });
    await comment(
      change,
      "/riffle remember No barrel files.\n/riffle remember --files db/** Migrations are final.",
    );
    await reply(change, "/riffle remember --scope file Carts are short.");
    const told = async (path: string) => {
      const calls = world.prompts.length;
      await next(change, { [path]: "run();\n" });
      return ["cents", "barrel", "Migrations are", "Carts are"].filter((words) =>
        world.prompts[calls]!.includes(words),
      );
    };
    expect(await told("db/one.js")).toEqual(["cents", "barrel", "Migrations are"]);
    await comment(change, "/riffle forget adr-1");
    expect(await told("src/cart.js")).toEqual(["barrel", "Carts are"]);
    expect(await comment(change, "/riffle forget adr-2")).toContain("Nothing is remembered");
  });

  it("counts thumbs at the next review and at the close", async () => {
    world.defects = [LOOP, TAX];
    const change = await world.review(BAD_LOOP);
    const slot = feedbackSlot({ repository: change.repository.ref, number: change.number });
    change.react(threadsOf(change)[0]!.comments[0]!, "up");
    await world.push(change, BOTH_BAD);
    expect((await readRecord(world.store, slot)).threads).toMatchObject([{ state: "open", up: 1, down: 0 }]);
    for (const by of ["author", "maintainer"])
      change.react(threadsOf(change)[1]!.comments[0]!, "down", { by });
    await reply(change, "/riffle dismiss");
    change.merge();
    await world.settle();
    expect((await readRecord(world.store, slot)).threads).toMatchObject([
      { state: "dismissed", up: 1, down: 0 },
      { state: "open", up: 0, down: 2 },
    ]);
  });

  it("keeps all of 50 dismissals that separate workers make at once", async () => {
    const lines = Array.from({ length: 50 }, (_, index) => `export const limit${index} = -${index};`);
    world.defects = lines.map((quote, index) => ({ quote, title: `limit${index}`, severity: "info" }));
    const change = await world.review({ "src/limits.js": `${lines.join("\n")}\n` });
    const { findings } = await world.artifact(change);
    const forges = createForges({ ...forgeSettings(world.sim.env), fetch: world.sim.fetch });
    const queues = { reviewQueue: world.queues.review, publishQueue: world.queues.publish };
    const attempt = { last: false, sentAt: world.clock.now(), signal: AbortSignal.any([]), log: world.log };

    // Each has a store of its own over the same objects, and all read before any of them writes.
    const waiting: (() => void)[] = [];
    let conflicts = 0;
    const putIf = async (key, bytes, etag) => {
      if (key.startsWith("memory/") && waiting.length < 50)
        await new Promise<void>((go) => waiting.push(go) === 50 && waiting.map((release) => release()));
      const written = await world.store.putIf(key, bytes, etag);
      if (!written) conflicts++;
      return written;
    };
    const comments = findings.map(({ fingerprint }) => change.comment(`/riffle dismiss ${fingerprint}`));
    await Promise.all(
      comments.map(({ id }) => {
        const store = { ...world.store, putIf };
        const handle = createReviewHandler({
          ...fromSettings({}),
          ...queues,
          forges,
          store,
          clock: world.clock,
        });
        const where = { repository: change.repository.ref, number: change.number, commentId: id };
        return handle({ type: "comment", deliveryId: id, edited: false, ...where }, attempt);
      }),
    );
    expect(conflicts).toBeGreaterThanOrEqual(49);
    const kept = (await entriesOf(change)).map(({ context }) => context!.fingerprint);
    expect(kept.sort()).toEqual(findings.map(({ fingerprint }) => fingerprint).sort());
    expect(kept).toHaveLength(50);
  });
});
