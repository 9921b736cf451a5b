// The ingest function's bundle against Probot with the SQS client, both built and imported the same way.
// Probot is installed outside the project: npm install --prefix DIR probot @aws-sdk/client-sqs
import "../offline.ts";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { INGEST_EXTERNALS } from "@riffle/ingest/bundle";
import { bundle as build } from "../../scripts/bundle.ts";

const { values } = parseArgs({ strict: false, options: { probot: { type: "string" } } });
const folder = mkdtempSync(join(tmpdir(), "riffle-bundle-"));
const ROUNDS = 21;
const MAX_BYTES = 550_000;

const PROBOT = `
  import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
  import { createProbot } from "probot";
  const sqs = new SQSClient({});
  const probot = createProbot({ overrides: { githubToken: "test", secret: "test" } });
  await probot.load((app) => app.on("pull_request", ({ id }) => sqs.send(new SendMessageCommand({ MessageBody: id }))));
  export const handler = (event) => probot.webhooks.verifyAndReceive(event);`;

async function bundle(name, contents, resolveDir) {
  const outdir = join(folder, name);
  await build(outdir, {
    stdin: { contents, resolveDir },
    outExtension: { ".js": ".mjs" },
    external: INGEST_EXTERNALS,
  });
  const files = readdirSync(outdir).map((file) => join(outdir, file));
  const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  return {
    name,
    bytes,
    entry: join(outdir, "stdin.mjs"),
    lazy: files.find((file) => /sqs-\w+\.mjs$/.test(file)),
    runs: [],
  };
}

/** CPU milliseconds until the handler is imported, and until the SQS client is built as well. */
function time({ entry, lazy }) {
  const script = `const start = process.cpuUsage();
    const used = () => { const { user, system } = process.cpuUsage(start); return (user + system) / 1000; };
    await import(${JSON.stringify(entry)});
    const imported = used();
    ${lazy ? `(await import(${JSON.stringify(lazy)})).sqsQueue("");` : ""}
    console.log(JSON.stringify([imported, used()]));
    process.exit();`;
  const env = { ...process.env, RIFFLE_REVIEW_QUEUE_URL: "http://127.0.0.1:1/queue.fifo" };
  return JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { env, encoding: "utf8" }),
  );
}

const ours = await bundle("ingest", 'export * from "@riffle/ingest/lambda"', import.meta.dirname);
const theirs = values.probot && (await bundle("probot", PROBOT, values.probot));
const bundles = theirs ? [ours, theirs] : [ours];
for (let round = 0; round < ROUNDS; round++) for (const each of bundles) each.runs.push(time(each));
rmSync(folder, { recursive: true });

const median = ({ runs }, at) => runs.map((run) => run[at]).sort((a, b) => a - b)[ROUNDS >> 1];
console.table(
  bundles.map((each) => ({
    bundle: each.name,
    bytes: each.bytes,
    "import, CPU ms": Math.round(median(each, 0)),
    "with the SQS client, CPU ms": Math.round(median(each, 1)),
  })),
);
if (theirs) {
  const [imported, ready] = [0, 1].map((at) => (median(ours, at) / median(theirs, at)).toFixed(2));
  console.log(`Against Probot: ${imported} to import, ${ready} with the SQS client.`);
} else console.log("Give --probot DIR to compare with Probot.");
if (ours.bytes > MAX_BYTES) process.exitCode = 1;
