import { systemClock } from "../clock.ts";
import { sqsQueue } from "../queue/sqs.ts";
import { type Environment, parseSettings } from "../settings/parse.ts";
import { Resources } from "../settings/resources.ts";
import { s3Store } from "../store/s3.ts";

const Used = Resources.pick({
  RIFFLE_BUCKET: true,
  RIFFLE_REVIEW_QUEUE_URL: true,
  RIFFLE_PUBLISH_QUEUE_URL: true,
});

/** For the functions that use the bucket and both queues. */
export function awsServices(environment: Environment) {
  const resources = parseSettings(Used, environment);
  return {
    store: s3Store(resources.RIFFLE_BUCKET),
    reviewQueue: sqsQueue(resources.RIFFLE_REVIEW_QUEUE_URL),
    publishQueue: sqsQueue(resources.RIFFLE_PUBLISH_QUEUE_URL),
    reviewQueueUrl: resources.RIFFLE_REVIEW_QUEUE_URL,
    clock: systemClock,
  };
}
