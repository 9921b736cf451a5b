import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, expect, it, vi } from "vitest";
import { startLocalAws } from "../test/support/local-aws.ts";
import { openDeployment } from "./deployment.ts";

const aws = await startLocalAws();
const [review, publish] = [await aws.createQueue(), await aws.createQueue()];
const parameters = Object.entries({
  RIFFLE_URL: "https://riffle.example",
  RIFFLE_BUCKET: await aws.createBucket(),
  RIFFLE_REVIEW_QUEUE_URL: review.url,
  RIFFLE_REVIEW_DEAD_LETTER_URL: review.deadLetterUrl,
  RIFFLE_PUBLISH_QUEUE_URL: publish.url,
  RIFFLE_PUBLISH_DEAD_LETTER_URL: publish.deadLetterUrl,
}).map(([name, Value]) => ({ Name: `/riffle/production/${name}`, Value }));

const ssm = createServer(async (request, response) => {
  const { Path, NextToken } = await json(request);
  const found = parameters.filter(({ Name }) => Name.startsWith(`${Path}/`));
  const page = NextToken
    ? { Parameters: found.slice(4) }
    : { Parameters: found.slice(0, 4), NextToken: "more" };
  response.end(JSON.stringify(page));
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

it("refuses a stage that is not deployed, or is empty, and never falls back to local data", async () => {
  await expect(openDeployment("prod")).rejects.toThrow('No stage "prod" is deployed in us-east-1');
  await expect(openDeployment("")).rejects.toThrow("--stage");
});
