// How many planted secrets are caught, how much of real code is masked and how fast, and the time for single lines of 1 and 5 MB.
import "./support/setup.ts";
import { fileType } from "@riffle/engine/change/file-type";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { findSecrets } from "@riffle/engine/redaction/secrets";
import { decodeText, isBinary } from "@riffle/engine/text/lines";
import { gitRepository } from "@riffle/platforms/git/repository";
import { printCaught } from "./redaction/caught.ts";
import { cloneOf, git } from "./support/clones.ts";
import { canRun, isChosen, options } from "./support/options.ts";
import { rounded, timed } from "./support/timing.ts";

const REPOSITORIES = [
  "honojs/hono",
  "google-gemini/gemini-cli",
  "ollama/ollama",
  "laravel/framework",
  "browser-use/browser-use",
  "libsdl-org/SDL",
  "firebase/firebase-tools",
  "netty/netty",
  "sequelize/sequelize",
  "huginn/huginn",
  "dexidp/dex",
  "celery/celery",
  "ansible-collections/community.general",
];

/** Code, configuration and tests, without the files that a review never loads. */
async function sourcesOf(root: string) {
  const { isDenied } = createRedactor();
  const head = git(root, "rev-parse", "HEAD");
  const wanted = (path: string) => ["source", "config", "test"].includes(fileType(path)) && !isDenied(path);
  const sources: { path: string; text: string }[] = [];
  for await (const { path, bytes } of gitRepository(root).stream(head, wanted)) {
    if (!isBinary(bytes)) sources.push({ path, text: decodeText(bytes) });
  }
  return sources;
}

async function measure(name: string) {
  const sources = await sourcesOf(cloneOf(name));
  const { mask } = createRedactor();
  const { result: masked, cpu } = await timed(() => sources.map(({ path, text }) => mask(text, path)));
  let [lines, changed, certain, bytes] = [0, 0, 0, 0];
  const production = { lines: 0, changed: 0 };
  for (const [index, { path, text }] of sources.entries()) {
    const [before, after] = [text.split("\n"), masked[index]!.split("\n")];
    lines += before.length;
    bytes += Buffer.byteLength(text);
    const differing = before.filter((line, at) => line !== after[at]).length;
    changed += differing;
    if (fileType(path) !== "test") {
      production.lines += before.length;
      production.changed += differing;
    }
    for (const secret of masked[index] === text ? [] : findSecrets(text, {}, path)) {
      certain += Number(secret.certain);
      if (options.details)
        console.log(path, secret.category, secret.certain, before[secret.line - 1]!.trim().slice(0, 150));
    }
  }
  return {
    repository: name,
    lines,
    "masked %": rounded((100 * changed) / lines, 4),
    "outside tests %": rounded((100 * production.changed) / production.lines, 4),
    "certain secrets": certain,
    "MB/s": rounded(bytes / 1000 / cpu),
  };
}

const LONG_LINES = {
  code: "const total=items.map(item=>item.price).reduce(add,0);",
  "one letter": "a",
  "key headers": "-----BEGIN PRIVATE KEY-----",
  assignments: "password=",
  "open quotes": 'token="',
  calls: "login(password(",
  commands: "curl -x ",
  manifests: "kind: Secret\n",
  URLs: "a://b:c",
  "token prefixes": "eyJsk-",
  secrets: `ghp_${"Zx9Qw3Er".repeat(4)} `,
};

if (isChosen("caught")) await printCaught();

if (isChosen("code") && canRun("the masking of real code", "repos")) {
  const rows = [];
  for (const name of REPOSITORIES) rows.push(await measure(name));
  console.table(rows);
}

const lines = {};
for (const [name, unit] of isChosen("lines") ? Object.entries(LONG_LINES) : []) {
  lines[name] = {};
  for (const megabytes of [1, 5]) {
    const text = unit.repeat((megabytes * 1e6) / unit.length);
    lines[name][`${megabytes} MB, CPU ms`] = (await timed(() => createRedactor().mask(text))).cpu;
  }
}
if (isChosen("lines")) console.table(lines);
