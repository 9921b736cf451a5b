import "../offline.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fileType } from "@riffle/engine/change/file-type";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { findSecrets } from "@riffle/engine/redaction/secrets";
import { decodeText, isBinary } from "@riffle/engine/text/lines";
import { gitRepository } from "@riffle/platforms/git/repository";

const REPOSITORIES = [
  "honojs/hono",
  "google-gemini/gemini-cli",
  "ollama/ollama",
  "laravel/framework",
  "browser-use/browser-use",
  "libsdl-org/SDL",
];

const { values } = parseArgs({
  options: { repos: { type: "string" }, data: { type: "string" }, show: { type: "boolean" } },
});

function cpuSeconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** Code and tests, without the files that a review never loads. */
async function sourcesOf(root: string) {
  const { isDenied } = createRedactor();
  const head = execFileSync("git", ["-C", root, "rev-parse", "HEAD"], { encoding: "utf8" }).trim();
  const wanted = (path: string) => ["source", "test"].includes(fileType(path)) && !isDenied(path);
  const sources: { path: string; text: string }[] = [];
  for await (const { path, bytes } of gitRepository(root).stream(head, wanted)) {
    if (!isBinary(bytes)) sources.push({ path, text: decodeText(bytes) });
  }
  return sources;
}

async function measure(name: string, root: string) {
  const sources = await sourcesOf(root);
  const { mask } = createRedactor();
  let masked: string[] = [];
  const seconds = cpuSeconds(() => {
    masked = sources.map(({ text }) => mask(text));
  });
  let [lines, changed, certain, bytes] = [0, 0, 0, 0];
  const production = { lines: 0, changed: 0 };
  for (const [index, { path, text }] of sources.entries()) {
    const [before, after] = [text.split("\n"), masked[index]!.split("\n")];
    lines += before.length;
    bytes += Buffer.byteLength(text);
    const differing = before.filter((line, at) => line !== after[at]).length;
    changed += differing;
    if (fileType(path) === "source") {
      production.lines += before.length;
      production.changed += differing;
    }
    for (const secret of masked[index] === text ? [] : findSecrets(text)) {
      certain += Number(secret.certain);
      if (values.show)
        console.log(path, secret.category, secret.certain, before[secret.line - 1]!.trim().slice(0, 150));
    }
  }
  return {
    repository: name,
    lines,
    "masked %": Number(((100 * changed) / lines).toFixed(4)),
    "outside tests %": Number(((100 * production.changed) / production.lines).toFixed(4)),
    "certain secrets": certain,
    "MB/s": Math.round(bytes / 1e6 / seconds),
  };
}

const LONG_LINES = {
  code: "const total=items.map(item=>item.price).reduce(add,0);",
  "one letter": "a",
  "key headers": "-----BEGIN PRIVATE KEY-----",
  assignments: "password=",
  "open quotes": 'token="',
  URLs: "a://b:c",
  "token prefixes": "eyJsk-",
  secrets: `ghp_${"Zx9Qw3Er".repeat(4)} `,
};

const rows = [];
for (const name of values.repos ? REPOSITORIES : [])
  rows.push(await measure(name, join(values.repos!, name)));
console.table(rows);
console.table(
  Object.entries(LONG_LINES).map(([line, unit]) => {
    const milliseconds = (megabytes: number) => {
      const text = unit.repeat((megabytes * 1e6) / unit.length);
      return Math.round(1000 * cpuSeconds(() => createRedactor().mask(text)));
    };
    return { "one line of": line, "1 MB, CPU ms": milliseconds(1), "5 MB, CPU ms": milliseconds(5) };
  }),
);
