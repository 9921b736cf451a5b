// Runs `sst deploy` or `sst remove`. Without --stage, SST would pick a personal stage, whose data is not kept.
import { spawnSync } from "node:child_process";

const [command = "", ...options] = process.argv.slice(2);
const hasStage = options.some((option) => /^--stage(=|$)/.test(option));

// In `npm run deploy --stage x`, npm keeps the option for itself, and the deployment would go to production.
if (!hasStage && (command === "remove" || process.env.npm_config_stage)) {
  console.error(`Name the stage after two dashes: npm run ${command} -- --stage NAME`);
  process.exit(1);
}
const stage = hasStage ? [] : ["--stage", process.env.SST_STAGE || "production"];
const { status, error } = spawnSync("node_modules/.bin/sst", [command, ...stage, ...options], {
  stdio: "inherit",
});
if (error) console.error(`Could not start SST (${error.message}). Run npm ci.`);
process.exit(status ?? 1);
