// What ingest makes of GitLab payloads that other projects have captured.
import "../offline.ts";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createApp } from "@riffle/ingest/app";
import { memoryLog } from "../support/memory-log.ts";
import { memoryQueue } from "../support/memory-queue.ts";

const { values } = parseArgs({ strict: false, options: { data: { type: "string" } } });
if (!values.data) throw new Error("give --data DIR, holding gitlab-webhooks/*.json");
const folder = join(values.data, "gitlab-webhooks");
const app = createApp({ secrets: { github: [], gitlab: ["test"] }, queue: memoryQueue(), log: memoryLog() });

const rows = [];
for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  const request = {
    method: "POST",
    body: readFileSync(join(folder, file)),
    headers: { "x-gitlab-token": "test" },
  };
  const response = await app.request("/webhooks/gitlab", request);
  const { type, reason, error } = await response.json();
  rows.push({ file, status: response.status, outcome: type ?? reason ?? error });
}
console.table(rows);
if (rows.length === 0 || rows.some(({ status }) => status > 202)) process.exitCode = 1;
