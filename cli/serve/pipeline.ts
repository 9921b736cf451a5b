import { createApp } from "@riffle/ingest/app";
import { createForges } from "@riffle/platforms/forges";
import { createPublishHandler } from "@riffle/publish/handler";
import { fromSettings, type ReviewDependencies } from "@riffle/review/dependencies";
import { createReviewHandler } from "@riffle/review/handler";
import type { Clock } from "@riffle/runtime/clock";
import { consumer } from "@riffle/runtime/jobs/consumer";
import { createWorker } from "@riffle/runtime/jobs/handler";
import { PublishMessage } from "@riffle/runtime/jobs/publish-job";
import { ReviewMessage } from "@riffle/runtime/jobs/review-job";
import type { Queue, Receiver } from "@riffle/runtime/queue/queue";
import { forgeSettings, tokenForges, webhookSettings } from "@riffle/runtime/settings/forges";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { ServerSettings } from "@riffle/runtime/settings/table";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";
import { createSweep } from "@riffle/sweep/handler";

interface PipelineParts {
  environment: Environment;
  store: Store;
  reviewQueue: Queue & Receiver;
  publishQueue: Queue & Receiver;
  clock: Clock;
  log: Log;
  /** Carries the requests to the forges. */
  fetch?: typeof fetch;
  /** Takes the place of the models that the settings name. */
  modelsFor?: ReviewDependencies["modelsFor"];
}

/** The four functions in one process. Nothing runs until it is called: no socket, no timer. */
export function createPipeline({ environment, log, fetch, modelsFor, ...services }: PipelineParts) {
  const { reviewQueue, publishQueue } = services;
  const logOf = (name: string) => log.with({ function: name });
  const shared = {
    ...services,
    forges: createForges({ ...forgeSettings(environment), fetch, clock: services.clock }),
  };
  const reviewing = { ...shared, ...fromSettings(environment), ...(modelsFor && { modelsFor }) };
  const review = createWorker(ReviewMessage, createReviewHandler(reviewing), logOf("review"));
  const publish = createWorker(PublishMessage, createPublishHandler(shared), logOf("publish"));
  const { RIFFLE_CONCURRENCY } = parseSettings(ServerSettings, environment);
  const consumers = {
    review: consumer(reviewQueue, review, RIFFLE_CONCURRENCY, logOf("review")),
    publish: consumer(publishQueue, publish, RIFFLE_CONCURRENCY, logOf("publish")),
  };
  return {
    app: createApp({ webhooks: webhookSettings(environment), queue: reviewQueue, log: logOf("ingest") }),
    workers: { review, publish },
    consumers,
    sweep: createSweep({ ...shared, tokenForges: tokenForges(environment), log: logOf("sweep") }),
    /** Works both queues until nothing is ready. A message that waits for its next attempt stays. */
    async drain(): Promise<void> {
      let worked = true;
      while (worked)
        worked = (await Promise.all([consumers.review.drain(), consumers.publish.drain()])).includes(true);
    },
  };
}
