import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { saveLocalSettings } from "@riffle/runtime/settings/local-file";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { CentralSettings } from "@riffle/runtime/settings/table";
import * as z from "zod";
import { openDeployment } from "../deployment.ts";

const SST = "node_modules/.bin/sst";

export type Target = Awaited<ReturnType<typeof openTarget>>;

/** The deployment that is being set up. `host` is the forge's address setting, with the value that a flag gave it. */
export async function openTarget(
  stage: string | undefined,
  given: string | undefined,
  host: Environment,
  policy?: string,
) {
  const environment = { ...(await openDeployment(stage)).environment };
  const url = given ?? environment.RIFFLE_URL;
  if (!url) throw new PermanentError("Give --url, the address at which the forge can reach riffle serve.");

  // Saved with the credentials even when the shell set them, or a later run would send a token to the default host.
  const addresses: Record<string, string> = {};
  for (const [name, flag] of Object.entries({ ...host, RIFFLE_URL: given })) {
    const address = flag ?? environment[name];
    if (!address) continue;
    if (!z.url({ protocol: /^https?$/ }).safeParse(address).success)
      throw new PermanentError(`${address} is no http(s) URL.`);
    addresses[name] = address;
  }
  const central = parseSettings(CentralSettings, {
    RIFFLE_POLICY_REPOSITORY: policy,
  }).RIFFLE_POLICY_REPOSITORY;
  if (policy && central)
    addresses.RIFFLE_POLICY_REPOSITORY = "folder" in central ? resolve(central.folder) : policy;
  const fixed = stage && Object.keys(addresses).find((name) => addresses[name] !== environment[name]);
  if (fixed)
    throw new PermanentError(
      `A stage takes ${fixed} from its deployment. Change the operator's settings and deploy.`,
    );
  if (stage) requireSstProject();
  let isDeployed = true;

  return {
    stage,
    url,
    environment,
    async save(wanted: Environment) {
      const settings = { ...addresses, ...wanted };
      const changed = Object.keys(settings).filter(
        (name) => (settings[name] ?? "") !== (environment[name] ?? ""),
      );
      if (stage) for (const name of changed) await storeSecret(stage, name, settings[name]);
      const place = stage ? "as SST secrets" : `in ${await saveLocalSettings(process.env, settings)}`;
      Object.assign(environment, settings);
      if (changed.length === 0) return;
      isDeployed = false;
      console.log(`Saved ${changed.join(", ")} ${place}.`);
      const shadowed = stage ? [] : changed.filter((name) => process.env[name]);
      if (shadowed.length > 0)
        console.log(`Unset ${shadowed.join(", ")} in the shell, which overrides the file.`);
    },
    /** Deploys, if anything was saved: a function on AWS sees a secret only then. */
    async apply() {
      if (stage && !isDeployed) await deploy(stage);
      isDeployed = true;
    },
  };
}

function requireSstProject(): void {
  if (!existsSync("sst.config.ts") || !existsSync(SST)) {
    throw new PermanentError(
      "With --stage, run this in the folder that you deployed from, which holds sst.config.ts and node_modules.",
    );
  }
}

/** A value travels on standard input, because any user of the machine can read a command line. */
async function sst(stage: string, words: string[], input = ""): Promise<boolean> {
  const child = spawn(SST, [...words, "--stage", stage], { stdio: ["pipe", "inherit", "inherit"] });
  // The exit code tells of a child that ends without reading.
  child.stdin.on("error", () => {}).end(input);
  const [code] = await once(child, "close");
  return code === 0;
}

async function storeSecret(stage: string, name: string, value: string | undefined): Promise<void> {
  if (await sst(stage, ["secret", value ? "set" : "remove", name], value)) return;
  throw new PermanentError(`SST could not store the secret ${name} for stage ${stage}.`);
}

async function deploy(stage: string): Promise<void> {
  if (await sst(stage, ["deploy"])) return;
  throw new PermanentError(
    `The secrets are stored, but the deployment failed. Run npx sst deploy --stage ${stage} before you run this command again.`,
  );
}
