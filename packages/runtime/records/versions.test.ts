import { describe, expect, it } from "vitest";
import { sampleArtifact } from "../../../test/support/artifact.ts";
import { memoryStore } from "../../../test/support/memory-store.ts";
import { readArtifact, saveArtifact } from "./artifacts.ts";
import { budgetSlot } from "./budget.ts";
import { changeSlot } from "./change.ts";
import { feedbackSlot } from "./feedback.ts";
import { memorySlot } from "./memory.ts";
import { modeSlot } from "./mode.ts";
import { updateRecord } from "./record.ts";
import { replySlot } from "./replies.ts";
import { rememberRepository } from "./repositories.ts";
import { SWEEP_SLOT } from "./sweep.ts";

const repository = { forge: "github", id: "1", path: "acme/shop" } as const;
const change = { repository, number: 7 };
const touch = (slot) => (store) => updateRecord(store, slot, (record) => ({ ...record }));

const artifact = sampleArtifact();
const WRITERS = {
  budget: touch(budgetSlot(0, repository)),
  change: touch(changeSlot(change)),
  feedback: touch(feedbackSlot(change)),
  memory: touch(memorySlot(repository)),
  mode: touch(modeSlot()),
  reply: touch(replySlot({ ...change, replyId: "r" })),
  sweep: touch(SWEEP_SLOT),
  repository: (store) => rememberRepository(store, repository, Date.now()),
  artifact: async (store) =>
    (await readArtifact(store, { ...change, runId: artifact.runId })) ??
    saveArtifact(store, change, artifact),
};

describe("a record of a newer version", () => {
  it.each(Object.entries(WRITERS))("is refused and left as it is: %s", async (_, write) => {
    const store = memoryStore();
    await write(store);
    const [[key, { bytes }]] = store.objects;
    const record = JSON.parse(Buffer.from(bytes).toString());
    expect(record.version).toBe(1);

    await store.put(key, Buffer.from(JSON.stringify({ ...record, version: 2 })));
    const newer = await store.get(key);
    await expect(write(store)).rejects.toThrow(/format version 2.*Upgrade Riffle/);
    expect(await store.get(key)).toBe(newer);
  });
});
