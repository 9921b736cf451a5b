import { forgeSettings } from "@riffle/runtime/settings/forges";
import { modelSettings } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { ReviewSettings } from "@riffle/runtime/settings/review";
import { webhookSettings } from "@riffle/runtime/settings/webhooks";
import { CA_FILE } from "./bundles.ts";
import type { Queues } from "./queues.ts";
import type { Secrets } from "./secrets.ts";
import { FORGE_VARIABLES, type Settings } from "./settings-schema.ts";

/** Each function's environment variables. They resolve only if the functions could start with them. */
export function functionEnvironments(
  settings: Settings,
  secrets: Secrets,
  bucket: sst.aws.Bucket,
  queues: Queues,
) {
  const { environment, monitoring, privateCa } = settings;
  const checked = $output({ values: secrets.values, region: aws.getRegionOutput().region }).apply(
    ({ values, region }) => check({ ...environment, ...values, AWS_REGION: region }),
  );
  const chosen = (...names: (keyof typeof environment)[]) =>
    Object.fromEntries(names.flatMap((name) => (environment[name] ? [[name, environment[name]]] : [])));
  const common = {
    ...chosen("POWERTOOLS_LOG_LEVEL"),
    RIFFLE_STAGE: checked.apply(() => $app.stage),
    POWERTOOLS_METRICS_DISABLED: String(!monitoring.metrics),
  };
  const reviewQueue = { RIFFLE_REVIEW_QUEUE_URL: queues.review.jobs.url };
  const publish = {
    ...common,
    ...chosen(...FORGE_VARIABLES),
    ...(privateCa ? { NODE_EXTRA_CA_CERTS: `/var/task/${CA_FILE}` } : {}),
    RIFFLE_BUCKET: bucket.name,
    RIFFLE_PUBLISH_QUEUE_URL: queues.publish.jobs.url,
  };
  return {
    ingest: { ...common, ...reviewQueue },
    review: { ...environment, ...publish, ...reviewQueue },
    publish,
    sweep: { ...publish, ...reviewQueue },
  };
}

/** A mistake stops the deployment, with the setting's name, while the running functions stay as they are. */
function check(environment: Environment): void {
  parseSettings(ReviewSettings, environment);
  modelSettings(environment);
  webhookSettings(environment);
  forgeSettings(environment);
  // As review and the sweep see them.
  if (environment.GITLAB_READ_TOKEN) forgeSettings({ ...environment, GITLAB_TOKEN: undefined });
}
