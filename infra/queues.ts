import { DAY, SECOND } from "@riffle/runtime/clock";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "@riffle/runtime/queue/queue";
import type { Settings } from "./settings-schema.ts";

export interface JobQueue {
  jobs: sst.aws.Queue;
  deadLetters: sst.aws.Queue;
}

export type Queues = Record<"review" | "publish", JobQueue>;

export function createQueues({ kmsKey }: Settings): Queues {
  const queue = {
    messageRetentionSeconds: (14 * DAY) / SECOND,
    ...(kmsKey
      ? { kmsMasterKeyId: kmsKey, kmsDataKeyReusePeriodSeconds: 3600 }
      : { sqsManagedSseEnabled: true }),
  };
  const create = (name: string): JobQueue => {
    const deadLetters = new sst.aws.Queue(`${name}DeadLetters`, { fifo: true, transform: { queue } });
    const jobs = new sst.aws.Queue(`${name}Jobs`, {
      fifo: true,
      visibilityTimeout: `${VISIBILITY_MS / SECOND} seconds`,
      dlq: { queue: deadLetters.arn, retry: MAX_ATTEMPTS },
      transform: { queue },
    });
    return { jobs, deadLetters };
  };
  return { review: create("Review"), publish: create("Publish") };
}

/**
 * Concurrency is capped at the poller. Under reserved concurrency, throttles would use up a job's attempts. New
 * accounts also have none to reserve.
 */
export function subscribe({ jobs }: JobQueue, worker: sst.aws.Function, maximumConcurrency: number): void {
  jobs.subscribe(worker.arn, {
    batch: { size: 1, partialResponses: true },
    transform: { eventSourceMapping: { scalingConfig: { maximumConcurrency } } },
  });
}
