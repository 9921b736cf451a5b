import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { readCertificates } from "./read-settings.ts";
import type { Settings } from "./settings-schema.ts";

export const CA_FILE = "private-ca.pem";

/**
 * Returns the folder that holds each function's code. SST's bundler runs only in a real deployment: with the
 * project's own, the code that CI runs is the code that is deployed.
 */
export function buildBundles({ privateCa }: Settings): string {
  const { root, work } = $cli.paths;
  const certificates = privateCa && readCertificates(resolve(root, privateCa));
  const folder = join(work, "functions", $app.stage);
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build-functions.ts", folder], { cwd: root });
  if (certificates) {
    for (const name of ["review", "publish", "sweep"])
      writeFileSync(join(folder, name, CA_FILE), certificates);
  }
  return folder;
}
