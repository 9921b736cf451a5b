// The ingest function's bundle against Probot with the SQS client, both built and imported the same way.
import "./support/setup.ts";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { INGEST_EXTERNALS } from "@riffle/ingest/bundle";
import { bundle as build } from "../../scripts/bundle.ts";
import { scratchFolder } from "../support/git-folder.ts";
import { canRun, inFolder } from "./support/options.ts";
import { median } from "./support/timing.ts";

const folder = scratchFolder();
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
const theirs =
  canRun("the comparison with Probot", "peers") && (await bundle("probot", PROBOT, inFolder("peers")));
const bundles = theirs ? [ours, theirs] : [ours];
for (let round = 0; round < ROUNDS; round++) for (const each of bundles) each.runs.push(time(each));

const cpu = ({ runs }, at) => median(runs.map((run) => run[at]));
console.table(
  bundles.map((each) => ({
    bundle: each.name,
    bytes: each.bytes,
    "import, CPU ms": Math.round(cpu(each, 0)),
    "with the SQS client, CPU ms": Math.round(cpu(each, 1)),
  })),
);
if (theirs) {
  const [imported, ready] = [0, 1].map((at) => (cpu(ours, at) / cpu(theirs, at)).toFixed(2));
  console.log(`Against Probot: ${imported} to import, ${ready} with the SQS client.`);
}
if (ours.bytes > MAX_BYTES) process.exitCode = 1;
