// The share of planted secrets that Riffle masks, beside the share that secretlint reports.
import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { leaks, type Planted, spellings, vendorTokens } from "../../support/secret-corpus/corpus.ts";
import { canRun, inFolder, options } from "../support/options.ts";
import { rounded } from "../support/timing.ts";
import { respelled } from "./respelled.ts";

const TUNED_ON = [
  "curl/curl",
  "sqlalchemy/sqlalchemy",
  "laravel/framework",
  "gofr-dev/gofr",
  "astral-sh/uv",
  "google/adk-python",
  "onyx-dot-app/onyx",
  "navidrome/navidrome",
  "docker/awesome-compose",
  "testcontainers/testcontainers-java",
  "ansible-collections/community.general",
];
/** Nobody reads their misses, so `--details` leaves them out. */
const HELD_OUT = [
  "sequelize/sequelize",
  "celery/celery",
  "npgsql/npgsql",
  "dexidp/dex",
  "dani-garcia/vaultwarden",
  "apache/shiro",
  "huginn/huginn",
];

/** Any report that touches the value counts for secretlint, while Riffle must mask all of it. */
async function secretlint() {
  const { resolve } = createRequire(inFolder("peers", "index.js"));
  const load = (name: string) => import(pathToFileURL(resolve(`@secretlint/${name}`)).href);
  const [{ lintSource }, { creator }, { secretLintProfiler }] = await Promise.all(
    ["core", "secretlint-rule-preset-recommend", "profiler"].map(load),
  );
  // Its profiler keeps every mark and searches them all, which takes minutes over thousands of texts.
  secretLintProfiler.mark = () => {};
  const config = { rules: [{ id: creator.meta.id, rule: creator }] };
  return async ({ path, text, value }: Planted) => {
    const source = { filePath: path, ext: extname(path), content: text, contentType: "text" };
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    const start = text.indexOf(value);
    return messages.some(({ range }) => range[0] < start + value.length && range[1] > start);
  };
}

export async function printCaught() {
  const corpora: Record<string, Planted[]> = {
    "listed spellings": spellings(),
    "vendors' tokens": vendorTokens(100),
  };
  if (canRun("the spellings of real repositories", "repos")) {
    corpora["real lines"] = TUNED_ON.flatMap(respelled);
    corpora["real lines, held out"] = HELD_OUT.flatMap(respelled);
  }
  const peer = canRun("the comparison with secretlint", "peers") && (await secretlint());
  const { mask } = createRedactor();
  const rows = [];
  for (const [corpus, planted] of Object.entries(corpora)) {
    const missed = planted.filter(({ path, text, value }) => leaks(value, mask(text, path)));
    const share = (misses: number) => rounded(100 - (100 * misses) / planted.length, 1);
    const row = {
      corpus,
      secrets: planted.length,
      "Riffle %": share(missed.length),
      "Riffle missed": missed.length,
    };
    if (peer) {
      let misses = 0;
      for (const secret of planted) if (!(await peer(secret))) misses++;
      Object.assign(row, { "secretlint %": share(misses), "secretlint missed": misses });
    }
    rows.push(row);
    if (!options.details || corpus.endsWith("held out")) continue;
    for (const spelling of new Set(missed.map(({ spelling }) => spelling)))
      console.log(missed.filter((miss) => miss.spelling === spelling).length, "missed:", spelling.trim());
  }
  console.table(rows);
}
