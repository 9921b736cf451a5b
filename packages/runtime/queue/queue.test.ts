import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { startLocalAws } from "../../../test/support/local-aws.ts";
import { manualClock } from "../../../test/support/manual-clock.ts";
import { memoryQueue } from "../../../test/support/memory-queue.ts";
import { MINUTE } from "../clock.ts";
import { diskQueueAdmin, openDiskQueue } from "./disk.ts";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "./queue.ts";
import { sqsQueue } from "./sqs.ts";
import { sqsAdmin, sqsReceiver } from "./sqs-admin.ts";

const aws = await startLocalAws();
const root = mkdtempSync(join(tmpdir(), "riffle-queue-"));
const opened = [];
afterAll(async () => {
  await Promise.all([aws, ...opened].map((resource) => resource.close()));
  rmSync(root, { recursive: true });
});

const newFolder = () => mkdtempSync(join(root, "queue-"));
const message = (body, group = body[0]) => ({ body, group, deduplicationId: body });

async function drain(queue) {
  const bodies = [];
  for (let batch = await queue.receive(10); batch.length > 0; batch = await queue.receive(10)) {
    bodies.push(...batch.map(({ body }) => body));
    await Promise.all(batch.map(({ acknowledge }) => acknowledge()));
  }
  return bodies;
}

const kinds = {
  async sqs() {
    const { url, deadLetterUrl } = await aws.createQueue();
    return {
      ...sqsQueue(url, aws.sqs),
      ...sqsReceiver(url, 0, aws.sqs),
      ...sqsAdmin(url, deadLetterUrl, aws.sqs),
    };
  },
  async disk() {
    const folder = newFolder();
    opened.push(await openDiskQueue(folder));
    return { ...opened.at(-1), ...diskQueueAdmin(folder) };
  },
  memory: async () => memoryQueue(),
};

describe.each(Object.entries(kinds))("a queue on %s", (_, create) => {
  it("holds a group behind its message in flight, and lets other groups pass", async () => {
    const queue = await create();
    for (const body of ["a1", "a2", "a3"]) await queue.send(message(body));
    const [first] = await queue.receive(1);
    await queue.send(message("b1"));
    expect(await drain(queue)).toEqual(["b1"]);
    await first.acknowledge();
    expect([first.body, ...(await drain(queue))]).toEqual(["a1", "a2", "a3"]);
  });

  it("drops a duplicate, also after the first copy is done", async () => {
    const queue = await create();
    await Promise.all([queue.send(message("a")), queue.send(message("a"))]);
    expect(await drain(queue)).toEqual(["a"]);
    await queue.send(message("a"));
    expect(await drain(queue)).toEqual([]);
  });

  it("hides a released message for its delay", async () => {
    const queue = await create();
    await queue.send(message("a"));
    await (await queue.receive(1))[0].release(MINUTE);
    expect(await queue.receive(1)).toEqual([]);
    expect(await queue.depth()).toEqual({ pending: 1, dead: 0 });
  });

  it("counts attempts, makes a dead letter that frees its group, and redrives it", async () => {
    const queue = await create();
    await queue.send(message("a1"));
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const [received] = await queue.receive(1);
      expect(received).toMatchObject({ body: "a1", group: "a", attempt });
      await received.release(0);
    }
    await queue.send(message("a2"));
    expect(await drain(queue)).toEqual(["a2"]);
    expect(await queue.depth()).toEqual({ pending: 0, dead: 1 });
    expect(await queue.redrive()).toBe(1);
    expect(await queue.depth()).toEqual({ pending: 1, dead: 0 });
    expect(await queue.receive(1)).toMatchObject([{ body: "a1", group: "a", attempt: 1 }]);
  });
});

describe("the queue on disk", () => {
  it("offers an abandoned message again, and forgets ids after five minutes", async () => {
    const clock = manualClock();
    const queue = await openDiskQueue(newFolder(), clock.now);
    opened.push(queue);
    await queue.send(message("a"));
    await queue.receive(1);
    clock.advance(VISIBILITY_MS);
    await queue.send(message("a"));
    expect(await drain(queue)).toEqual(["a", "a"]);
  });

  it("keeps order, attempts and ids across a restart, and ignores a torn last line", async () => {
    const folder = newFolder();
    const before = await openDiskQueue(folder);
    for (const body of ["a1", "a2", "a3"]) await before.send(message(body));
    await (await before.receive(1))[0].acknowledge();
    await before.receive(1);
    await before.close();
    appendFileSync(join(folder, "journal.jsonl"), '{"op":"add","mess');
    const after = await openDiskQueue(folder);
    opened.push(after);
    await after.send(message("a1"));
    const [second] = await after.receive(1);
    expect(second).toMatchObject({ body: "a2", attempt: 2 });
    await second.acknowledge();
    expect(await drain(after)).toEqual(["a3"]);
  });

  it("loses no accepted message to kill -9", async () => {
    const folder = newFolder();
    const script = `import { openDiskQueue } from ${JSON.stringify(new URL("disk.ts", import.meta.url).href)};
      const queue = await openDiskQueue(${JSON.stringify(folder)});
      for (const group of "abcdefgh") (async () => {
        for (let n = 0; ; n++) {
          await queue.send({ body: group + n, group, deduplicationId: group + n });
          console.log(group + n);
        }
      })();`;
    const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
    let output = "";
    child.stdout.on("data", (data) => {
      output += data;
      if (output.length > 500) child.kill("SIGKILL");
    });
    expect((await once(child, "close"))[1]).toBe("SIGKILL");
    opened.push(await openDiskQueue(folder));
    expect(await drain(opened.at(-1))).toEqual(expect.arrayContaining(output.split("\n").slice(0, -1)));
  });

  it("rewrites a long journal without losing what waits", async () => {
    const folder = newFolder();
    const clock = manualClock();
    const queue = await openDiskQueue(folder, clock.now);
    await queue.send(message("kept"));
    await queue.receive(1);
    await Promise.all(Array.from({ length: 12_000 }, (_, n) => queue.send(message(`m${n}`, `g${n}`))));
    const taken = await queue.receive(12_000);
    await Promise.all(taken.map(({ acknowledge }) => acknowledge()));
    clock.advance(6 * MINUTE);
    await Promise.all(Array.from({ length: 1000 }, (_, n) => queue.send(message(`n${n}`))));
    await queue.close();
    expect(statSync(join(folder, "journal.jsonl")).size).toBeLessThan(300_000);
    expect(await diskQueueAdmin(folder).depth()).toEqual({ pending: 1001, dead: 0 });
  });

  it("refuses a journal of a newer version and leaves it", async () => {
    const path = join(newFolder(), "journal.jsonl");
    writeFileSync(path, '{"version":2}\n');
    await expect(openDiskQueue(join(path, ".."))).rejects.toThrow("Upgrade Riffle");
    expect(readFileSync(path, "utf8")).toBe('{"version":2}\n');
  });
});
