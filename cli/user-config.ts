import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CONFIG_EXTENSIONS } from "@riffle/engine/policy/locations";
import type { ConfigTier } from "@riffle/engine/policy/resolve-config";
import { decodeText } from "@riffle/engine/text/lines";

const SWITCHES = ["RIFFLE_DISABLE_GLOBAL_CONFIG", "RIVER_REVIEW_DISABLE_GLOBAL_CONFIG"];

/** The user's own defaults, for `loadPolicy`. */
export function readUserConfig(environment: NodeJS.ProcessEnv): ConfigTier | undefined {
  if (SWITCHES.some((name) => /^(?:1|true|yes|on)$/i.test(environment[name] ?? ""))) return undefined;
  const name = [".riffle", ".river-review"]
    .flatMap((folder) =>
      CONFIG_EXTENSIONS.map((extension) =>
        join(environment.HOME || homedir(), folder, `config.${extension}`),
      ),
    )
    .find((path) => existsSync(path));
  return name ? { name, text: decodeText(readFileSync(name)) } : undefined;
}
