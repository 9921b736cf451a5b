import { PermanentError } from "@riffle/engine/errors";
import { saveLocalSettings } from "@riffle/runtime/settings/local-file";
import type { Environment } from "@riffle/runtime/settings/parse";
import * as z from "zod";
import { openDeployment } from "../deployment.ts";
import { deploy, requireSstProject, storeSecret } from "./sst.ts";

export interface TargetOptions {
  stage?: string;
  url?: string;
}

/** The deployment that is being set up. */
export interface Target {
  stage: string | undefined;
  url: string;
  environment: Environment;
  /** An empty value removes a setting. */
  save(settings: Environment): Promise<void>;
  /** Deploys, if anything was saved: a function on AWS sees a secret only then. */
  apply(): Promise<void>;
}

/** `host` is the forge's address setting, with the value that a flag gave it. */
export async function openTarget({ stage, url: given }: TargetOptions, host: Environment): Promise<Target> {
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
    if (stage && address !== environment[name]) {
      throw new PermanentError(
        `A stage takes ${name} from its deployment. Change the operator's settings and deploy.`,
      );
    }
    addresses[name] = address;
  }
  if (stage) requireSstProject();
  let isDeployed = true;

  return {
    stage,
    url,
    environment,
    async save(wanted) {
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
    async apply() {
      if (stage && !isDeployed) await deploy(stage);
      isDeployed = true;
    },
  };
}

/** A stored credential goes only to the host that it was stored for. */
export function forgeAddress(
  flag: string | undefined,
  stored: string,
  use: { reusesCredentials: boolean },
): string {
  const address = flag ?? stored;
  if (use.reusesCredentials && new URL(address).origin !== new URL(stored).origin) {
    throw new PermanentError(`The stored credentials belong to ${stored}. Give new ones for ${address}.`);
  }
  return address.replace(/\/+$/, "");
}
