import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { ACCOUNT } from "./mock-provider.ts";
import type { Stack } from "./synthesize.ts";
import { freePort, startTool } from "./tools.ts";

export type Moto = Awaited<ReturnType<typeof startMoto>>;

export async function startMoto() {
  const port = await freePort();
  const env = { MOTO_ACCOUNT_ID: ACCOUNT, AWS_EC2_METADATA_DISABLED: "true" };
  const { stop } = await startTool("lambda/bin/moto_server", ["-H", "127.0.0.1", "-p", `${port}`], port, {
    env,
  });
  const endpoint = `http://127.0.0.1:${port}`;
  const s3 = new S3({ endpoint });
  const sqs = new SQS({ endpoint, useQueueUrlAsEndpoint: false });

  /** The stack's bucket, queues and parameter, with the properties that it gave them. */
  async function create(stack: Stack): Promise<void> {
    const { bucket: Bucket, versioningConfiguration } = stack.get("StoreVersioning");
    await s3.createBucket({ Bucket });
    await s3.putBucketVersioning({
      Bucket,
      VersioningConfiguration: { Status: versioningConfiguration.status },
    });
    const { key, content } = stack.get("SealedSettings");
    await s3.putObject({ Bucket, Key: key, Body: content });
    const { name, type, value } = stack.get("SettingsAccess");
    await new SSM({ endpoint }).putParameter({ Name: name, Type: type, Value: value });
    // A dead-letter queue must exist before its source.
    for (const queue of stack.all("Queue").sort((a, b) => !!a.redrivePolicy - !!b.redrivePolicy)) {
      const Attributes = {
        FifoQueue: `${queue.fifoQueue}`,
        VisibilityTimeout: `${queue.visibilityTimeoutSeconds}`,
        RedrivePolicy: queue.redrivePolicy,
      };
      await sqs.createQueue({ QueueName: queue.name, Attributes });
    }
  }
  return { endpoint, s3, create, stop };
}
