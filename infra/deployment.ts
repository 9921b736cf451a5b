import { createAlarms } from "./alarms.ts";
import { createDashboard } from "./dashboard.ts";
import { createSecrets } from "./environment.ts";
import { createFunctions, scheduleSweep } from "./functions.ts";
import { publishSettings } from "./operator-access.ts";
import { createQueues, subscribe } from "./queues.ts";
import { readSettings } from "./read-settings.ts";
import { createBucket } from "./storage.ts";

/** Returns what `sst deploy` prints. */
export async function createDeployment() {
  const settings = readSettings($app.stage);
  $transform(aws.iam.Role, (role) => {
    role.permissionsBoundary = settings.permissionsBoundary;
  });

  const secrets = createSecrets();
  const bucket = createBucket(settings);
  const queues = createQueues(settings);
  const addresses = {
    RIFFLE_BUCKET: bucket.name,
    RIFFLE_REVIEW_QUEUE_URL: queues.review.jobs.url,
    RIFFLE_PUBLISH_QUEUE_URL: queues.publish.jobs.url,
    RIFFLE_REVIEW_DEAD_LETTER_URL: queues.review.deadLetters.url,
    RIFFLE_PUBLISH_DEAD_LETTER_URL: queues.publish.deadLetters.url,
  };
  const functions = createFunctions(settings, secrets, bucket, queues, addresses);
  subscribe(queues.review, functions.review, settings.concurrency.review);
  subscribe(queues.publish, functions.publish, settings.concurrency.publish);
  scheduleSweep(functions.sweep);

  const alarms = createAlarms(settings, queues, functions);
  const dashboard = settings.monitoring.dashboard ? createDashboard(queues, functions, alarms) : undefined;

  const url = $util.unsecret(functions.ingest.url.apply((address) => new URL(address).origin));
  await publishSettings(settings, secrets, { ...addresses, RIFFLE_URL: url });
  return { url, bucket: bucket.name, dashboard };
}
