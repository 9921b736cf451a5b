import { createForges } from "@riffle/platforms/forges";
import { systemClock } from "@riffle/runtime/clock";
import { createWorker } from "@riffle/runtime/jobs/handler";
import { PublishMessage } from "@riffle/runtime/jobs/publish-job";
import { lambdaContext } from "@riffle/runtime/lambda/context";
import { sqsHandler } from "@riffle/runtime/lambda/sqs-handler";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { Resources } from "@riffle/runtime/settings/resources";
import { s3Store } from "@riffle/runtime/store/s3";
import { createPublishHandler } from "./handler.ts";

const { environment, log } = lambdaContext("publish");
const resources = parseSettings(
  Resources.pick({ RIFFLE_BUCKET: true, RIFFLE_PUBLISH_QUEUE_URL: true }),
  environment,
);
const publish = createPublishHandler({
  forges: createForges(forgeSettings(environment)),
  store: s3Store(resources.RIFFLE_BUCKET),
  clock: systemClock,
});

export const handler = sqsHandler(
  createWorker(PublishMessage, publish, log),
  resources.RIFFLE_PUBLISH_QUEUE_URL,
);
