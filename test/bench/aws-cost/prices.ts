import { operatorSettings } from "../../../infra/settings.ts";
import { MEMORY_MB } from "../../../infra/sizes.ts";

const { reviewMemory, retentionDays } = operatorSettings("production");
const MEMORY = { ...MEMORY_MB, review: reviewMemory };

// Dollars: list prices in us-east-1, for arm64, with no free tier.
const GB_SECOND = 0.0000133334;
const INVOCATION = 0.2 / 1e6;
const FIFO_REQUEST = 0.5 / 1e6;
const S3_WRITE = 0.005 / 1000;
const S3_READ = 0.0004 / 1000;
const STORED_GB_MONTH = 0.023;
const LOGGED_GB = 0.5;
const SENT_GB = 0.09;

// What cannot be measured without AWS. Every request is taken to wait for the one before it.
const S3_SECONDS = 0.03;
const FORGE_SECONDS = 0.3;
const START_SECONDS = { ingest: 0.3, review: 1.5, publish: 0.7, sweep: 0 };
const MB_PER_CORE = 1769;
const LAMBDA_LOG_BYTES = 400;

/** `usage` is by function. Each use of a function is taken to be a cold start, except the sweep's. */
export function dollars(usage, modelSeconds: number) {
  const cost = { Lambda: 0, "S3 requests": 0, "S3 storage": 0, SQS: 0, "Logs, transfer": 0 };
  for (const [name, used] of Object.entries(usage)) {
    const computing = used.cpuSeconds * Math.max(1, MB_PER_CORE / MEMORY[name]);
    const waiting = (used.reads + used.writes) * S3_SECONDS + used.forgeRequests * FORGE_SECONDS;
    const seconds = START_SECONDS[name] + computing + waiting + (name === "review" ? modelSeconds : 0);
    cost.Lambda += (seconds * MEMORY[name] * GB_SECOND) / 1024 + used.invocations * INVOCATION;
    cost["S3 requests"] += used.reads * S3_READ + used.writes * S3_WRITE;
    const byteDays = used.cacheBytes * retentionDays.cache + used.otherBytes * retentionDays.artifacts;
    cost["S3 storage"] += (byteDays / 30 / 1e9) * STORED_GB_MONTH;
    // A message is sent, received and deleted.
    cost.SQS += used.messages * 3 * FIFO_REQUEST;
    const logged = used.logBytes + used.invocations * LAMBDA_LOG_BYTES;
    cost["Logs, transfer"] += (logged * LOGGED_GB + used.promptBytes * SENT_GB) / 1e9;
  }
  return cost;
}

/** Lambda keeps five long polls of 20 seconds open on each of the two queues. */
export function pollingDollars(seconds: number): number {
  return 2 * 5 * (seconds / 20) * FIFO_REQUEST;
}
