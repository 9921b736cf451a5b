import { randomBytes } from "node:crypto";
import { chmodSync, cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { systemClock } from "@riffle/runtime/clock";
import { SEALED_SETTINGS, sealSettings, stageParameter } from "@riffle/runtime/settings/sealed";
import { s3Store } from "@riffle/runtime/store/s3";
import { createPipeline } from "../../cli/serve/pipeline.ts";
import { listen } from "../simulators/listen.ts";
import type { Simulator } from "../simulators/simulator.ts";
import { scratchFolder, writeFiles } from "./git-folder.ts";
import { startLocalAws } from "./local-aws.ts";
import { memoryLog } from "./memory-log.ts";
import { memoryQueue } from "./memory-queue.ts";

type Values = Record<string, string>;

/** The stage `production` on loopback: the pipeline, its bucket and queues, and the parameter that leads to them. */
export async function startLocalStage() {
  const aws = await startLocalAws();
  const [bucket, review, publish] = [
    await aws.createBucket(),
    await aws.createQueue(),
    await aws.createQueue(),
  ];
  const key = randomBytes(64).toString("base64");
  const store = s3Store(bucket, aws.s3());
  const parts = {
    store,
    clock: systemClock,
    log: memoryLog(),
    reviewQueue: memoryQueue(),
    publishQueue: memoryQueue(),
  };
  let pipeline: ReturnType<typeof createPipeline> | undefined;

  const ingest = await listen(async (request) => pipeline?.app.fetch(request));
  const ssm = await listen(async (request) => {
    const isKnown = pipeline && (await request.json()).Names[0] === stageParameter("production");
    return Response.json({
      Parameters: isKnown ? [{ Value: JSON.stringify({ version: 1, bucket, key }) }] : [],
    });
  });
  const addresses = {
    RIFFLE_URL: ingest.origin,
    RIFFLE_BUCKET: bucket,
    RIFFLE_REVIEW_QUEUE_URL: review.url,
    RIFFLE_REVIEW_DEAD_LETTER_URL: review.deadLetterUrl,
    RIFFLE_PUBLISH_QUEUE_URL: publish.url,
    RIFFLE_PUBLISH_DEAD_LETTER_URL: publish.deadLetterUrl,
  };
  return {
    url: ingest.origin,
    /** For a command with `--stage production`. */
    env: { AWS_ENDPOINT_URL: aws.endpoint, AWS_ENDPOINT_URL_SSM: ssm.origin },
    async deploy(settings: Values): Promise<void> {
      const environment = { ...settings, ...addresses };
      await store.put(SEALED_SETTINGS, Buffer.from(sealSettings(environment, key)));
      pipeline = createPipeline({ ...parts, environment });
    },
    async settle(forge: Simulator): Promise<void> {
      while (forge.webhooks.pending.length > 0) {
        await forge.webhooks.deliver(ingest.origin);
        await pipeline!.drain();
      }
    },
    close: () => Promise.all([ingest.close(), ssm.close(), aws.close()]),
  };
}

/**
 * A checkout to deploy from. SST's own program needs AWS, so in its place stands one that keeps secrets and
 * hands them to `deploy`.
 */
export async function deploymentFolder(deploy: (secrets: Values) => Promise<void>) {
  const secrets: Values = {};
  const sst = await listen(async (request) => {
    const words = new URL(request.url).searchParams.get("words")!;
    const name = /^secret set (\w+) --stage production$/.exec(words)?.[1];
    if (name) secrets[name] = await request.text();
    else if (words === "deploy --stage production") await deploy(secrets);
    else return new Response(null, { status: 400 });
    return new Response();
  });
  const root = scratchFolder();
  writeFiles(root, {
    "node_modules/.bin/sst": `#!/usr/bin/env node
const words = process.argv.slice(2).join(" ");
const body = words.startsWith("secret") ? require("node:fs").readFileSync(0) : "";
fetch("${sst.origin}/?" + new URLSearchParams({ words }), { method: "POST", body }).then(({ ok }) => process.exit(ok ? 0 : 1));
`,
  });
  chmodSync(join(root, "node_modules/.bin/sst"), 0o755);
  symlinkSync(resolve("node_modules/.bin/tsx"), join(root, "node_modules/.bin/tsx"));
  for (const path of ["package.json", "sst.config.ts", "scripts/sst.ts"]) cpSync(path, join(root, path));
  return { root, close: sst.close };
}
