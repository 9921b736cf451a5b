import {
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
  type SQSClient,
} from "@aws-sdk/client-sqs";
import { awsCall } from "../aws-call.ts";
import type { QueueAdmin, Receiver } from "./queue.ts";
import { hideFor, sqsClient, sqsQueue } from "./sqs.ts";

/** `waitSeconds` of 0 samples only some of SQS's servers, and may miss messages. */
export function sqsReceiver(url: string, waitSeconds: number, client = sqsClient()): Receiver {
  const subject = `The queue ${url}`;
  return {
    async receive(limit) {
      const command = new ReceiveMessageCommand({
        QueueUrl: url,
        MaxNumberOfMessages: Math.min(limit, 10),
        WaitTimeSeconds: waitSeconds,
        MessageSystemAttributeNames: ["All"],
      });
      const { Messages = [] } = await awsCall(subject, () => client.send(command));
      return Messages.map(({ MessageId = "", Body = "", ReceiptHandle = "", Attributes }) => ({
        id: MessageId,
        body: Body,
        group: Attributes?.MessageGroupId ?? MessageId,
        attempt: Number(Attributes?.ApproximateReceiveCount ?? 1),
        sentAt: Number(Attributes?.SentTimestamp ?? 0),
        async acknowledge() {
          await awsCall(subject, () =>
            client.send(new DeleteMessageCommand({ QueueUrl: url, ReceiptHandle })),
          );
        },
        release: (delayMs) => hideFor(client, url, ReceiptHandle, delayMs),
      }));
    },
  };
}

export function sqsAdmin(url: string, deadLetterUrl: string, client = sqsClient()): QueueAdmin {
  return {
    async depth() {
      const [pending, dead] = await Promise.all([count(client, url), count(client, deadLetterUrl)]);
      return { pending, dead };
    },
    async redrive() {
      const queue = sqsQueue(url, client);
      const deadLetters = sqsReceiver(deadLetterUrl, 1, client);
      // A message that fails again returns within seconds, so only as many are moved as were there at first.
      const limit = Math.max(await count(client, deadLetterUrl), 1);
      let moved = 0;
      while (moved < limit) {
        const batch = await deadLetters.receive(10);
        if (batch.length === 0) break;
        for (const { id, body, group, acknowledge } of batch) {
          // SQS gave the dead letter its id as deduplication id. The prefix keeps the two apart.
          await queue.send({ body, group, deduplicationId: `redrive-${id}` });
          await acknowledge();
          moved++;
        }
      }
      return moved;
    },
  };
}

async function count(client: SQSClient, url: string): Promise<number> {
  const names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"] as const;
  const command = new GetQueueAttributesCommand({ QueueUrl: url, AttributeNames: [...names] });
  const { Attributes } = await awsCall(`The queue ${url}`, () => client.send(command));
  return names.reduce((sum, name) => sum + Number(Attributes?.[name] ?? 0), 0);
}
