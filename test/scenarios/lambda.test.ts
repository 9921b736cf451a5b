import { DeleteMessageCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { startModelServer } from "../simulators/model.ts";
import { startSimulator } from "../simulators/start.ts";
import { functionUrl, sqsEvent } from "../support/lambda-events.ts";
import { startLocalAws } from "../support/local-aws.ts";
import { BUG, DEFECTS, FIX } from "../support/pipeline.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";

const context = { getRemainingTimeInMillis: () => 900_000 };
const aws = await startLocalAws();
const model = await startModelServer(({ text }) => scriptedAnswer(text, DEFECTS));
const forges = { github: await startSimulator("github"), gitlab: await startSimulator("gitlab") };
const queues = { review: await aws.createQueue(), publish: await aws.createQueue() };
const output: string[] = [];
const lambdas = {};

beforeAll(async () => {
  const settings = {
    ...forges.github.env,
    ...forges.gitlab.env,
    AWS_ENDPOINT_URL: aws.endpoint,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: "a-key-for-tests",
    RIFFLE_MODEL: "scripted",
    RIFFLE_STAGE: "test",
    RIFFLE_BUCKET: await aws.createBucket(),
    RIFFLE_REVIEW_QUEUE_URL: queues.review.url,
    RIFFLE_PUBLISH_QUEUE_URL: queues.publish.url,
  };
  for (const [name, value] of Object.entries(settings)) {
    if (/SECRET|TOKEN|KEY/.test(name)) vi.stubEnv(`SST_RESOURCE_${name}`, JSON.stringify({ value }));
    else vi.stubEnv(name, value);
  }
  vi.spyOn(process.stdout, "write").mockImplementation((line) => output.push(String(line)) > 0);
  lambdas.ingest = (await import("@riffle/ingest/lambda")).handler;
  lambdas.review = (await import("@riffle/review/lambda")).handler;
  lambdas.publish = (await import("@riffle/publish/lambda")).handler;
  lambdas.sweep = (await import("@riffle/sweep/lambda")).handler;
});

afterAll(async () => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await Promise.all([aws, model, forges.github, forges.gitlab].map((server) => server.close()));
});

/** Stands in for the event source mapping. */
async function invokeUntilEmpty(name: "review" | "publish") {
  const QueueUrl = queues[name].url;
  for (;;) {
    const receive = new ReceiveMessageCommand({ QueueUrl, MessageSystemAttributeNames: ["All"] });
    const [message] = (await aws.sqs.send(receive)).Messages ?? [];
    if (!message) return;
    expect(await lambdas[name](sqsEvent([message]), context)).toEqual({ batchItemFailures: [] });
    await aws.sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
  }
}

it.each(["github", "gitlab"])(
  "goes from a %s webhook to a resolved comment through the Lambda handlers",
  async (name) => {
    const forge = forges[name];
    const run = async () => {
      expect(await forge.webhooks.deliver(functionUrl(lambdas.ingest))).toContain(202);
      await invokeUntilEmpty("review");
      await lambdas.sweep({}, context);
      await invokeUntilEmpty("publish");
    };
    const change = forge.createRepository({ files: { "README.md": "# Shop\n" } }).open({ files: BUG });
    await run();
    expect(change.threads()).toMatchObject([{ path: "src/total.ts", line: 1, resolved: false }]);
    change.push(FIX);
    await run();
    expect(change.threads()).toMatchObject([{ resolved: true }]);
    expect(change.comments()).toHaveLength(1);

    const lines = output.splice(0).map((line) => JSON.parse(line));
    const metric = lines.find((line) => line.Reviews === 1);
    expect(metric).toMatchObject({
      service: "review",
      stage: "test",
      _aws: { CloudWatchMetrics: [{ Namespace: "Riffle" }] },
    });
    const trail = lines.filter(({ deliveryId }) => deliveryId === metric.deliveryId);
    expect(new Set(trail.map(({ service }) => service))).toEqual(new Set(["ingest", "review", "publish"]));
  },
);
