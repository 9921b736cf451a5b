import type { Context, SQSBatchResponse, SQSEvent } from "aws-lambda";
import type { Worker } from "../jobs/handler.ts";
import { timeLimit } from "../jobs/time-limit.ts";
import { hideFor, sqsClient } from "../queue/sqs.ts";

/** Reports the failed messages of a batch, each with the later ones of its group, which must stay behind it. */
export function sqsHandler(worker: Worker, queueUrl: string, client = sqsClient()) {
  return async (
    { Records }: SQSEvent,
    context: Pick<Context, "getRemainingTimeInMillis">,
  ): Promise<SQSBatchResponse> => {
    const limit = timeLimit(context.getRemainingTimeInMillis());
    const { signal } = limit.controller;
    const delays = new Map<string | undefined, number>();
    const batchItemFailures: SQSBatchResponse["batchItemFailures"] = [];
    for (const { messageId, receiptHandle, body, attributes } of Records) {
      const message = {
        body,
        attempt: Number(attributes.ApproximateReceiveCount),
        sentAt: Number(attributes.SentTimestamp),
      };
      const delay =
        delays.get(attributes.MessageGroupId) ?? (signal.aborted ? 0 : await worker(message, signal));
      if (delay === undefined) continue;
      delays.set(attributes.MessageGroupId, delay);
      batchItemFailures.push({ itemIdentifier: messageId });
      // If this fails, the message still returns, after the queue's full visibility time-out.
      await hideFor(client, queueUrl, receiptHandle, delay).catch(() => undefined);
    }
    limit.clear();
    return { batchItemFailures };
  };
}
