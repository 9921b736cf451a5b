import { ChangeMessageVisibilityCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { awsConnection } from "@riffle/network/aws";
import { awsCall } from "../aws-call.ts";
import { SECOND } from "../clock.ts";
import type { Queue } from "./queue.ts";

export function sqsClient(): SQSClient {
  return new SQSClient({ ...awsConnection(), useQueueUrlAsEndpoint: false });
}

export function sqsQueue(url: string, client = sqsClient()): Queue {
  return {
    async send({ body, group, deduplicationId }) {
      const command = new SendMessageCommand({
        QueueUrl: url,
        MessageBody: body,
        MessageGroupId: group,
        MessageDeduplicationId: deduplicationId,
      });
      await awsCall(`The queue ${url}`, () => client.send(command));
    },
  };
}

export async function hideFor(
  client: SQSClient,
  url: string,
  receipt: string,
  delayMs: number,
): Promise<void> {
  const command = new ChangeMessageVisibilityCommand({
    QueueUrl: url,
    ReceiptHandle: receipt,
    VisibilityTimeout: Math.ceil(delayMs / SECOND),
  });
  await awsCall(`The queue ${url}`, () => client.send(command));
}
