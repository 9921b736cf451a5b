import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { SEALED_SETTINGS, sealSettings } from "@riffle/runtime/settings/sealed";
import { s3Store } from "@riffle/runtime/store/s3";
import { afterAll, expect, it, vi } from "vitest";
import { startLocalAws } from "../test/support/local-aws.ts";
import { riffle } from "../test/support/riffle-command.ts";
import { storeSampleReviews } from "../test/support/sample-reviews.ts";
import { openDeployment } from "./deployment.ts";

const aws = await startLocalAws();
const [review, publish] = [await aws.createQueue(), await aws.createQueue()];
const bucket = await aws.createBucket();
const settings = {
  RIFFLE_URL: "https://riffle.example",
  RIFFLE_BUCKET: bucket,
  RIFFLE_REVIEW_QUEUE_URL: review.url,
  RIFFLE_REVIEW_DEAD_LETTER_URL: review.deadLetterUrl,
  RIFFLE_PUBLISH_QUEUE_URL: publish.url,
  RIFFLE_PUBLISH_DEAD_LETTER_URL: publish.deadLetterUrl,
};
const newKey = () => randomBytes(64).toString("base64");
const keys = { "/riffle/production/settings": newKey(), "/riffle/other/settings": newKey() };
const sealed = sealSettings(settings, keys["/riffle/production/settings"]);
await s3Store(bucket, aws.s3()).put(SEALED_SETTINGS, Buffer.from(sealed));

const ssm = createServer(async (request, response) => {
  const key = keys[(await json(request)).Names[0]];
  const Value = JSON.stringify({ version: 1, bucket, key });
  response.end(JSON.stringify({ Parameters: key ? [{ Value }] : [] }));
});
await new Promise((resolve) => ssm.listen(0, "127.0.0.1", resolve));
vi.stubEnv("AWS_ENDPOINT_URL", aws.endpoint);
vi.stubEnv("AWS_ENDPOINT_URL_SSM", `http://127.0.0.1:${ssm.address().port}`);

afterAll(async () => {
  vi.unstubAllEnvs();
  ssm.close();
  await aws.close();
});

it("finds a deployment by its stage alone, and ignores the shell's tokens", async () => {
  const { url, environment, store, queues } = await openDeployment("production", { GITHUB_TOKEN: "mine" });
  expect([url, environment.GITHUB_TOKEN]).toEqual(["https://riffle.example", undefined]);
  expect(await store.putIf("state/x", Buffer.from("x"), undefined)).toBe(true);
  expect(await queues.publish.depth()).toEqual({ pending: 0, dead: 0 });
});

it("explains and reports the reviews in a stage's bucket", async () => {
  await storeSampleReviews(s3Store(bucket, aws.s3()), 4);
  const report = await riffle("report", "--stage", "production", "--out", "-");
  expect(report.stdout).toContain("<dt>Reviews</dt><dd><b>4</b> of 2 changes");
  const [, url] = /href="([^"]+\/pull\/2)"/.exec(report.stdout)!;
  expect((await riffle("explain", url, "--stage", "production")).stdout).toMatch(/^acme\/\w+#2 /);
});

it("refuses a stage that is not deployed, or is empty, and never falls back to local data", async () => {
  await expect(openDeployment("prod")).rejects.toThrow('No stage "prod" is deployed in us-east-1');
  await expect(openDeployment("")).rejects.toThrow("--stage");
});

it("refuses settings that the stage's key did not seal", async () => {
  await expect(openDeployment("other")).rejects.toThrow("is not the one that was deployed");
});
