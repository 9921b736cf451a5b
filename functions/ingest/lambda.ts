import { handle } from "@hono/aws-lambda";
import { lambdaContext } from "@riffle/runtime/lambda/context";
import { sqsQueue } from "@riffle/runtime/queue/sqs";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { Resources } from "@riffle/runtime/settings/resources";
import { webhookSettings } from "@riffle/runtime/settings/webhooks";
import { createApp } from "./app.ts";

const { environment, log } = lambdaContext("ingest");
const resources = parseSettings(Resources.pick({ RIFFLE_REVIEW_QUEUE_URL: true }), environment);
const queue = sqsQueue(resources.RIFFLE_REVIEW_QUEUE_URL);

export const handler = handle(createApp({ ...webhookSettings(environment), queue, log }));
