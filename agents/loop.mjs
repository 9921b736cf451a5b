// Usage: node loop.mjs FIXER [ARGUMENT...]
// Reviews the current folder, hands the findings to FIXER as JSON on its standard input, and reviews again.
import { execFileSync, spawnSync } from "node:child_process";

const MAX_FIXES = 3;
const [fixer, ...fixerArguments] = process.argv.slice(2);

function review() {
  const run = spawnSync("riffle", ["review", "--output", "json"], {
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (run.error) throw run.error;
  // Only exit code 1 comes with no artifact.
  if (run.status === 1) process.exit(1);
  return JSON.parse(run.stdout);
}

for (let fixes = 0; ; fixes++) {
  const { suggestedLoopSignal: signal, findings } = review();
  console.log(signal);
  if (signal !== "REVISE_REQUIRED" || fixes === MAX_FIXES) process.exit(signal === "CONVERGED" ? 0 : 2);
  execFileSync(fixer, fixerArguments, { input: JSON.stringify(findings), stdio: ["pipe", 2, 2] });
}
