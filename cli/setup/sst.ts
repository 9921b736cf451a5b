import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { PermanentError } from "@riffle/engine/errors";

const SST = "node_modules/.bin/sst";

export function requireSstProject(): void {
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

export async function storeSecret(stage: string, name: string, value: string | undefined): Promise<void> {
  if (await sst(stage, ["secret", value ? "set" : "remove", name], value)) return;
  throw new PermanentError(`SST could not store the secret ${name} for stage ${stage}.`);
}

export async function deploy(stage: string): Promise<void> {
  if (await sst(stage, ["deploy"])) return;
  throw new PermanentError(
    `The secrets are stored, but the deployment failed. Run npx sst deploy --stage ${stage} before you run this command again.`,
  );
}
