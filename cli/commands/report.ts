import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { count } from "@riffle/engine/render/wording";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepository, REPOSITORY_HELP } from "../find-repository.ts";
import { parseSince, SINCE_FORMS } from "../options.ts";
import { printableLine } from "../output/printable.ts";
import { buildReport } from "../report/build.ts";

const MAX_WARNINGS = 5;

export function define(command: Command): void {
  command
    .option("--out <file>", "where to write the page, or - for standard output; the data folder by default")
    .option("--repository <name>", REPOSITORY_HELP)
    .option("--since <when>", SINCE_FORMS)
    .addOption(stageOption())
    .action(run);
}

async function run(options: { out?: string; repository?: string; since?: string; stage?: string }) {
  const { stage } = options;
  const now = Date.now();
  const since = options.since === undefined ? undefined : parseSince(options.since, now);
  const deployment = await openDeployment(stage);
  const repository =
    options.repository === undefined ? undefined : await findRepository(deployment, options.repository);
  const source = stage === undefined ? "Local data" : `Stage ${stage}`;
  const name = repository ? `${source} · ${repository.path}` : source;
  const { page, reviews, problems } = await buildReport(deployment.store, { name, repository, since, now });

  const warnings = problems.slice(0, MAX_WARNINGS);
  if (problems.length > MAX_WARNINGS)
    warnings.push(`${problems.length - MAX_WARNINGS} more, listed on the page`);
  for (const warning of warnings) process.stderr.write(`riffle: left out: ${printableLine(warning)}\n`);
  if (options.out === "-") return void process.stdout.write(page);

  // The page quotes code from every repository. In a work tree it could be committed, or sent for review.
  const file =
    options.out ?? join(localFolders(process.env).data, stage ? `report-${stage}.html` : "report.html");
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, page, { mode: 0o600 });
  process.stdout.write(`Wrote ${count(reviews.length, "review")} to ${pathToFileURL(file)}\n`);
}
