import { Resource } from "sst/resource";
import * as z from "zod";
import type { Environment } from "../settings/parse.ts";
import { createLog, type Log } from "../telemetry/log.ts";
import { cloudWatchSink } from "../telemetry/sinks.ts";

const LinkedSecret = z.object({ value: z.string().min(1) });

/** A function's settings are its environment and the SST secrets linked to it, each named as its setting. */
export function linkedEnvironment(): Environment {
  const environment = { ...process.env };
  for (const [name, link] of Object.entries(Resource)) {
    const secret = LinkedSecret.safeParse(link).data;
    if (secret) environment[name] = secret.value;
  }
  return environment;
}

export function functionLog(service: string, secrets: string[]): Log {
  return createLog(cloudWatchSink(service, process.env.RIFFLE_STAGE ?? "unknown"), secrets);
}
