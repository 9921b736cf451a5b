import { randomUUID } from "node:crypto";
import { isBuiltin, register } from "node:module";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { CreateQueueCommand, GetQueueAttributesCommand, SQSClient } from "@aws-sdk/client-sqs";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "@riffle/runtime/queue/queue";

// fauxqs imports node:sqlite for a persistence that is not used here, and Node 20 has no such module.
if (!isBuiltin("node:sqlite")) {
  const hook = `export const resolve = (name, context, next) => name === "node:sqlite"
    ? { url: "data:text/javascript,export class DatabaseSync {}", shortCircuit: true } : next(name, context);`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
}

/** SQS and S3 on one loopback port. */
export async function startLocalAws() {
  const { buildApp } = await import("fauxqs");
  const app = buildApp({ logger: false });

  // fauxqs keeps no versions, so each object is listed as its own only version.
  app.addHook("onSend", async (request, _reply, body) =>
    "versions" in (request.query as object) && typeof body === "string"
      ? body.replaceAll("<Contents>", "<Version>").replaceAll("</Contents>", "</Version>")
      : body,
  );
  const endpoint = await app.listen({ host: "127.0.0.1", port: 0 });
  const options = {
    endpoint,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  };
  const s3 = () => new S3Client({ ...options, forcePathStyle: true });
  const sqs = new SQSClient({ ...options, useQueueUrlAsEndpoint: false });

  async function createFifo(attributes: Record<string, string>) {
    const Attributes = { FifoQueue: "true", VisibilityTimeout: String(VISIBILITY_MS / 1000), ...attributes };
    return (await sqs.send(new CreateQueueCommand({ QueueName: `${randomUUID()}.fifo`, Attributes })))
      .QueueUrl!;
  }

  return {
    endpoint,
    s3,
    sqs,
    async createBucket() {
      const name = `riffle-${randomUUID()}`;
      await s3().send(new CreateBucketCommand({ Bucket: name }));
      return name;
    },
    async createQueue() {
      const deadLetterUrl = await createFifo({});
      const { Attributes } = await sqs.send(
        new GetQueueAttributesCommand({ QueueUrl: deadLetterUrl, AttributeNames: ["QueueArn"] }),
      );
      const policy = { deadLetterTargetArn: Attributes!.QueueArn, maxReceiveCount: MAX_ATTEMPTS };
      return { url: await createFifo({ RedrivePolicy: JSON.stringify(policy) }), deadLetterUrl };
    },
    close: () => app.close(),
  };
}
