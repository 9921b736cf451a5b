import { once } from "node:events";
import { expect, it } from "vitest";
import { memoryLog } from "../../../test/support/memory-log.ts";
import { memoryQueue } from "../../../test/support/memory-queue.ts";
import { consumer } from "./consumer.ts";

it("consumes groups in parallel up to a limit, and on a stop lets running jobs finish", async () => {
  const queue = memoryQueue();
  for (const body of ["a1", "a2", "b1", "c1"])
    await queue.send({ body, group: body[0], deduplicationId: body });
  const started = [];
  const worker = async ({ body }, signal) => {
    started.push(body);
    await once(signal, "abort");
  };
  const running = consumer(queue, worker, 2, memoryLog());
  await running.poll();
  await running.stop();
  expect(started).toEqual(["a1", "b1"]);
  expect((await queue.receive(10)).map(({ body }) => body).sort()).toEqual(["a2", "c1"]);
});
