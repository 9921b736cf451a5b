import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { PermanentError } from "@riffle/engine/errors";
import { count } from "@riffle/engine/text/count";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { type Command, Option } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepositoryOrCheckout, REPOSITORY_OR_CHECKOUT_HELP } from "../find-repository.ts";
import { refuseFolder, writePrivate } from "../local/files.ts";
import { parseSince, SINCE_FORMS } from "../options.ts";
import { remark, say } from "../output/print.ts";
import { readReport } from "../report/data/read-report.ts";
import { exportCsv, exportJson, TABLES, type Table } from "../report/data/tables.ts";
import { buildReport } from "../report/page/page.ts";

const MAX_WARNINGS = 5;
const FORMATS = ["html", "csv", "json"] as const;

interface Options {
  out?: string;
  output?: (typeof FORMATS)[number];
  table?: Table;
  repository?: string;
  since?: string;
  stage?: string;
}

export function define(command: Command): void {
  command
    .option(
      "--out <file>",
      "where to write, or - for standard output; a page goes to the data folder by default",
    )
    .addOption(new Option("--output <format>", "html, unless --out ends in .csv or .json").choices(FORMATS))
    .addOption(new Option("--table <name>", "the rows of a CSV export; findings by default").choices(TABLES))
    .option("--repository <name>", REPOSITORY_OR_CHECKOUT_HELP)
    .option("--since <when>", SINCE_FORMS)
    .addOption(stageOption())
    .action(run);
}

async function run(options: Options) {
  const { stage, table } = options;
  const extension = extname(options.out ?? "").toLowerCase();
  const format = options.output ?? FORMATS.find((name) => extension === `.${name}`) ?? "html";
  if (table && format !== "csv") throw new PermanentError("--table needs --output csv");
  const now = Date.now();
  const since = options.since === undefined ? undefined : parseSince(options.since, now);
  const deployment = await openDeployment(stage);
  const repository =
    options.repository === undefined
      ? undefined
      : await findRepositoryOrCheckout(deployment, options.repository, stage);
  const source = stage === undefined ? "Local data" : `Stage ${stage}`;
  refuseFolder("--out", options.out);
  const name = repository ? `${source} · ${repository.path}` : source;
  const scope = { name, repository, since, now };
  const { page, reviews, problems } = await (format === "html"
    ? buildReport(deployment.store, scope)
    : readReport(deployment.store, scope).then((report) => ({
        ...report,
        page: format === "csv" ? exportCsv(report, table ?? "findings") : exportJson(report),
      })));

  const warnings = problems.slice(0, MAX_WARNINGS);
  if (problems.length > MAX_WARNINGS)
    warnings.push(`${problems.length - MAX_WARNINGS} more, which the page and the JSON list`);
  for (const warning of warnings) remark(`left out: ${warning}`);
  if (options.out === "-" || (options.out === undefined && format !== "html"))
    return void process.stdout.write(page);

  // The page quotes code from every repository. In a work tree it could be committed, or sent for review.
  const file =
    options.out ?? join(localFolders(process.env).data, stage ? `report-${stage}.html` : "report.html");
  await writePrivate(file, page);
  say(`Wrote ${count(reviews.length, "review")} to ${pathToFileURL(file)}`);
}
