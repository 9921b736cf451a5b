import { memorySlot } from "@riffle/runtime/records/memory";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { BAD_LOOP, CLEAN, LOOP } from "../shop.ts";
import { talkIn } from "./talk.ts";

const NEWER = Buffer.from('{"version":99,"future":true}');

onBothForges("stored objects", { base: CLEAN, defects: [LOOP] }, (world) => {
  const { reply } = talkIn(world);

  it("all carry a version", async () => {
    await world.sweep();
    const change = await world.review(BAD_LOOP);
    await reply(change, "/riffle dismiss");
    change.close();
    await world.settle();
    const records = [...world.store.objects].filter(([key]) => !key.startsWith("cache/"));
    expect(new Set(records.map(([key]) => key.split("/")[0]))).toEqual(
      new Set(["state", "memory", "artifacts", "budgets", "pending", "repositories"]),
    );
    for (const [key, { bytes }] of records)
      expect(JSON.parse(Buffer.from(bytes).toString()).version, key).toBe(1);
  });

  it("leaves a newer Riffle's memory alone, says that the command failed, and can replay it", async () => {
    const change = await world.review(BAD_LOOP);
    const { key } = memorySlot(change.repository.ref);
    await world.store.put(key, NEWER);
    expect(await reply(change, "/riffle dismiss")).toContain("did not work");
    expect(Buffer.from((await world.store.get(key))!.bytes)).toEqual(NEWER);
    expect(JSON.stringify(world.log.lines)).toContain("Upgrade Riffle");

    await world.store.delete(key);
    await world.queues.review.redrive();
    await world.settle();
    expect(change.threads()[0]!.resolved).toBe(true);
  });
});
