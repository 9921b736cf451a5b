import { secretValues } from "../settings/catalog.ts";
import { PROXY } from "../settings/table.ts";
import { functionLog, linkedEnvironment } from "./linked.ts";

/** For the functions that reach a forge. Ingest does without, since loading every setting would slow its cold start. */
export function lambdaContext(service: string) {
  const environment = linkedEnvironment();
  for (const name of Object.keys(PROXY)) if (environment[name]) process.env[name] = environment[name];
  return { environment, log: functionLog(service, secretValues(environment)) };
}
