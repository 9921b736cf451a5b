import { SQS } from "@aws-sdk/client-sqs";
import type { Simulator } from "../simulators/simulator.ts";
import { functionUrl, sqsEvent } from "../support/lambda-events.ts";
import { startIamGate } from "./iam-gate.ts";
import { startFunction } from "./lambda-runtime.ts";
import type { Moto } from "./moto.ts";
import { FUNCTIONS, type Stack } from "./synthesize.ts";

export type RunningStack = Awaited<ReturnType<typeof runStack>>;

/** The stack's four functions, wired as its function URL, event source mappings and schedule say. */
export async function runStack(stack: Stack, moto: Moto) {
  await moto.create(stack);
  const gate = await startIamGate(stack, moto.endpoint);
  const functions = {};
  for (const name of FUNCTIONS) functions[name] = await startFunction(stack, name, gate.endpoint);
  const nameOf = (id: string) =>
    FUNCTIONS.find((name) =>
      [stack.get(`${name}Function`).arn, stack.get(`${name}Function`).name].includes(id),
    )!;

  /** Lambda polls with the function's own role. Resolves to whether there was a job, and rejects if it failed. */
  async function poll({ eventSourceArn, functionName, batchSize }): Promise<boolean> {
    const name = nameOf(functionName);
    const credentials = { accessKeyId: name, secretAccessKey: "test" };
    const sqs = new SQS({ endpoint: gate.endpoint, credentials, useQueueUrlAsEndpoint: false });
    const QueueUrl = stack.all("Queue").find(({ arn }) => arn === eventSourceArn).url;
    await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: batchSize,
      MessageSystemAttributeNames: ["All"],
    });
    if (Messages.length === 0) return false;
    const { batchItemFailures } = await functions[name].invoke(sqsEvent(Messages));
    if (batchItemFailures.length > 0)
      throw new Error(`A job of ${name} failed:\n${functions[name].output()}`);
    for (const { ReceiptHandle } of Messages) await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    return true;
  }

  const ingest = functionUrl(functions[nameOf(stack.get("IngestUrl").functionName)].invoke);
  return {
    stack,
    gate,
    functions,
    ingest,
    sweep: () => functions[nameOf(stack.get("SweepTimerSchedule").target.arn)].invoke({}),
    /** Delivers the forge's webhooks and works both queues until nothing is left. */
    async settle(forge: Simulator): Promise<void> {
      for (let busy = true; busy; ) {
        const statuses = await forge.webhooks.deliver(ingest);
        if (statuses.some((status) => status >= 300)) throw new Error(`Ingest answered ${statuses}.`);
        busy = false;
        for (const mapping of stack.all("EventSourceMapping")) busy = (await poll(mapping)) || busy;
      }
    },
    async stop() {
      await Promise.all(FUNCTIONS.map((name) => functions[name].stop()));
      gate.stop();
    },
  };
}
