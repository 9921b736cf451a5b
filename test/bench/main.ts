// npm run bench -- [name…] [options]: runs the named benchmarks, or all, each in its own process.
// support/options.ts lists the options.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { positionals as named } from "./support/options.ts";

const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".ts") && file !== "main.ts")
  .map((file) => file.slice(0, -".ts".length));
const options = process.argv.slice(2 + named.length);

const unknown = named.filter((name) => !all.includes(name));
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(", ")}. There are: ${all.join(", ")}.`);
  process.exit(1);
}

const failed = (named.length > 0 ? named : all).filter((name) => {
  console.log(`\n## ${name} (load average ${loadavg()[0]!.toFixed(1)})`);
  const script = join(import.meta.dirname, `${name}.ts`);
  return (
    spawnSync(process.execPath, ["--import", "tsx", script, ...options], { stdio: "inherit" }).status !== 0
  );
});
if (failed.length > 0) console.error(`\nDid not finish: ${failed.join(", ")}.`);
process.exitCode = failed.length > 0 ? 1 : 0;
