import { handle } from "@hono/aws-lambda";
import { acceptedSecrets } from "@riffle/platforms/delivery";
import { functionLog, linkedEnvironment } from "@riffle/runtime/lambda/linked";
import type { Queue } from "@riffle/runtime/queue/queue";
import { webhookSettings } from "@riffle/runtime/settings/forges";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { Resources } from "@riffle/runtime/settings/resources";
import { createApp } from "./app.ts";

const environment = linkedEnvironment();
const webhooks = webhookSettings(environment);
const log = functionLog("ingest", Object.values(webhooks).flatMap(acceptedSecrets));
const resources = parseSettings(Resources.pick({ RIFFLE_REVIEW_QUEUE_URL: true }), environment);

// The SQS client is half of a cold start, and a delivery that is ignored or refused never needs it.
let sqs: Promise<Queue> | undefined;
const queue: Queue = {
  async send(message) {
    sqs ??= import("@riffle/runtime/queue/sqs").then(({ sqsQueue }) =>
      sqsQueue(resources.RIFFLE_REVIEW_QUEUE_URL),
    );
    return (await sqs).send(message);
  },
};

export const handler = handle(createApp({ webhooks, queue, log }));
