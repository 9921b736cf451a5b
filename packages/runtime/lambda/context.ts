import { systemClock } from "../clock.ts";
import { sqsQueue } from "../queue/sqs.ts";
import { secretValues } from "../settings/catalog.ts";
import { type Environment, parseSettings } from "../settings/parse.ts";
import { Resources } from "../settings/resources.ts";
import { PROXY } from "../settings/table.ts";
import { s3Store } from "../store/s3.ts";
import { functionLog, linkedEnvironment } from "./linked.ts";

/** For the functions that reach a forge. Ingest does without, since loading every setting would slow its cold start. */
export function lambdaContext(service: string) {
  const environment = linkedEnvironment();
  for (const name of Object.keys(PROXY)) if (environment[name]) process.env[name] = environment[name];
  return { environment, log: functionLog(service, secretValues(environment)) };
}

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
