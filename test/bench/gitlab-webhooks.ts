// What ingest makes of GitLab payloads that other projects have captured.
import "./support/setup.ts";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createApp } from "@riffle/ingest/app";
import { memoryLog } from "../support/memory-log.ts";
import { memoryQueue } from "../support/memory-queue.ts";
import { inFolder, needs } from "./support/options.ts";

needs("the captured GitLab webhooks", "data");
const folder = inFolder("data", "gitlab-webhooks");
const app = createApp({ webhooks: { gitlab: { secret: "test" } }, queue: memoryQueue(), log: memoryLog() });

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
