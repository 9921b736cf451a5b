import { Resource } from "sst/resource";
import * as z from "zod";
import { secretValues } from "../settings/catalog.ts";
import type { Environment } from "../settings/parse.ts";
import { PROXY } from "../settings/table.ts";
import { createLog, type Log } from "../telemetry/log.ts";
import { cloudWatchSink } from "../telemetry/sinks.ts";

const LinkedSecret = z.object({ value: z.string().min(1) });

/** A function's settings are its environment and the SST secrets linked to it, each named as its setting. */
export function lambdaContext(service: string): { environment: Environment; log: Log } {
  const environment = { ...process.env };
  for (const [name, link] of Object.entries(Resource)) {
    const secret = LinkedSecret.safeParse(link).data;
    if (secret) environment[name] = secret.value;
    if (secret && name in PROXY) process.env[name] = secret.value;
  }
  const sink = cloudWatchSink(service, environment.RIFFLE_STAGE ?? "unknown");
  return { environment, log: createLog(sink, secretValues(environment)) };
}
