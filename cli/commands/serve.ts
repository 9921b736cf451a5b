import { PermanentError } from "@riffle/engine/errors";
import { acceptedSecrets, secretSetting, webhookPath } from "@riffle/platforms/delivery";
import { ForgeName } from "@riffle/platforms/event";
import { secretValues } from "@riffle/runtime/settings/catalog";
import { forgeSettings, webhookSettings } from "@riffle/runtime/settings/forges";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { modelSettings } from "@riffle/runtime/settings/models";
import type { Environment } from "@riffle/runtime/settings/parse";
import { createLog } from "@riffle/runtime/telemetry/log";
import { consoleSink } from "@riffle/runtime/telemetry/sinks";
import type { Command } from "commander";
import { parsePort } from "../options.ts";
import { startServer } from "../serve/server.ts";

export function define(command: Command): void {
  command
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--port <number>", "the port to listen on; 0 picks a free one", parsePort, 3000)
    .action(run);
}

async function run({ host, port }: { host: string; port: number }): Promise<void> {
  // Node takes an empty host for every address.
  if (!host) throw new PermanentError("--host needs an address, such as 127.0.0.1.");
  const environment = await localEnvironment(process.env);
  const log = createLog(consoleSink("riffle"), secretValues(environment));
  const setup = describeSetup(environment);
  const signalled = new Promise<void>((resolve) => {
    const signals = ["SIGINT", "SIGTERM"] as const;
    const onSignal = () => {
      // With no listener left, a second signal ends the process at once, which loses nothing either.
      for (const name of signals) process.off(name, onSignal);
      resolve();
    };
    for (const name of signals) process.on(name, onSignal);
  });
  const { url, stop } = await startServer({ environment, host, port, log });
  console.log([`Riffle is listening on ${url}`, ...setup].join("\n"));
  await signalled;
  log.info("stopping");
  await stop();
}

function describeSetup(environment: Environment): string[] {
  const forges = forgeSettings(environment);
  const webhooks = webhookSettings(environment);
  const stateOf = (forge: ForgeName) => {
    if (acceptedSecrets(webhooks[forge]).length === 0) return `refused until ${secretSetting(forge)} is set`;
    return forges[forge]
      ? "ready"
      : `accepted, but reviews fail without credentials: run riffle setup ${forge}`;
  };
  return [
    ...ForgeName.options.map((forge) => `  POST ${webhookPath(forge)}: ${stateOf(forge)}`),
    `  Model: ${modelSettings(environment)?.name ?? "none, so only the model-free checks run (set RIFFLE_MODEL)"}`,
    `  Data: ${localFolders(environment).data}`,
  ];
}
