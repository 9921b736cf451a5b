import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { expect, it } from "vitest";
import { memoryLog } from "../../../test/support/memory-log.ts";
import { createWorker } from "../jobs/handler.ts";
import { ReviewMessage } from "../jobs/review-job.ts";
import { sqsHandler } from "./sqs-handler.ts";

const repository = { forge: "github", id: "1", path: "acme/shop" };
const record = (id, { version = 1, attempt = 1 } = {}) => ({
  messageId: id,
  receiptHandle: id,
  body: JSON.stringify({ version, job: { type: "opened", deliveryId: id, repository, number: 1 } }),
  attributes: { MessageGroupId: id[0], ApproximateReceiveCount: String(attempt), SentTimestamp: "0" },
});

async function run(records, handle) {
  const log = memoryLog();
  const hidden = {};
  const client = {
    send: async ({ input }) => Object.assign(hidden, { [input.ReceiptHandle]: input.VisibilityTimeout }),
  };
  const handler = sqsHandler(createWorker(ReviewMessage, handle, log), "queue", client);
  const { batchItemFailures } = await handler(
    { Records: records },
    { getRemainingTimeInMillis: () => 900_000 },
  );
  return { failed: batchItemFailures.map(({ itemIdentifier }) => itemIdentifier), hidden, log };
}

it("reports a failure with the rest of its group, shortens their visibility, and runs other groups", async () => {
  const handled = [];
  const { failed, hidden, log } = await run(
    ["a1", "a2", "a3", "b1"].map((id) => record(id)),
    async ({ deliveryId }) => {
      handled.push(deliveryId);
      if (deliveryId === "a2") throw new RetryableError("busy", { retryAfterMs: 42_000 });
    },
  );
  expect(handled).toEqual(["a1", "a2", "b1"]);
  expect(failed).toEqual(["a2", "a3"]);
  expect(hidden).toEqual({ a2: 42, a3: 42 });
  expect(log.lines).toContainEqual(
    expect.objectContaining({ level: "error", deliveryId: "a2", error: "busy" }),
  );
});

it("backs off with each attempt, and hurries what cannot succeed to the dead letters", async () => {
  const records = [record("a", { attempt: 3 }), record("b"), record("c", { version: 2 })];
  const { hidden } = await run(records, async ({ deliveryId }) => {
    throw deliveryId === "a" ? new Error("a bug") : new PermanentError("no access");
  });
  expect(hidden).toEqual({ a: 45, b: 1, c: 1 });
});
