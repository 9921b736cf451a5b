import { createPipeline } from "@riffle/cli/serve/pipeline";
import { MINUTE } from "@riffle/runtime/clock";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import { onTestFinished } from "vitest";
import type { Files, ForgeName, SimulatedChange, SimulatorOptions } from "../simulators/simulator.ts";
import { startSimulator } from "../simulators/start.ts";
import { manualClock } from "./manual-clock.ts";
import { memoryLog } from "./memory-log.ts";
import { memoryQueue } from "./memory-queue.ts";
import { memoryStore } from "./memory-store.ts";
import { scriptedAnswer, scriptedModels } from "./scripted-answers.ts";

export const BUG = { "src/total.ts": "export const total = (a: number, b: number) => a - b;\n" };
export const FIX = { "src/total.ts": "export const total = (a: number, b: number) => a + b;\n" };
export const DEFECTS = [{ quote: "a - b" }];

/** The real handlers on a simulated forge, in memory and on a manual clock, with a model that finds `BUG`. */
export async function startPipeline(
  forge: ForgeName,
  {
    settings,
    files,
    simulated,
  }: { settings?: Record<string, string>; files?: Files; simulated?: SimulatorOptions } = {},
) {
  const clock = manualClock();
  const simulator = await startSimulator(forge, {
    listen: false,
    quickDiffs: true,
    now: clock.now,
    ...simulated,
  });
  onTestFinished(() => simulator.close());
  const repository = simulator.createRepository({ files: { "README.md": "# Shop\n", ...files } });
  const model = { beforeCall: (): unknown => undefined };
  const models = scriptedModels(async (prompt) => {
    await model.beforeCall();
    return scriptedAnswer(prompt, DEFECTS);
  });
  const parts = {
    clock,
    log: memoryLog(),
    store: memoryStore(clock.now),
    reviewQueue: memoryQueue(clock.now),
    publishQueue: memoryQueue(clock.now),
  };
  const environment = { ...simulator.env, ...settings };
  const pipeline = createPipeline({ ...parts, environment, fetch: simulator.fetch, modelsFor: () => models });
  const deliver = () => simulator.webhooks.deliver(pipeline.app.fetch);
  let commands = 0;

  return {
    ...parts,
    ...pipeline,
    simulator,
    repository,
    model,
    calls: models.requests,
    deliver,
    /** Delivers the pending webhooks and works the queues. */
    async run() {
      await deliver();
      await pipeline.drain();
    },
    /** Lets time pass in steps, with a sweep and the queues' retries after each. */
    async pass(minutes: number, step = 5) {
      for (let left = minutes; left > 0; left -= step) {
        clock.advance(step * MINUTE);
        await pipeline.sweep();
        await pipeline.drain();
      }
    },
    /** Forwards a review as a member's command does. */
    async command(
      { number, head }: SimulatedChange,
      cause: "review" | "full-review" | "resume",
      id?: string,
    ) {
      const deliveryId = id ?? `command-${++commands}`;
      const job = { type: "review", cause, deliveryId, repository: repository.ref, number, head } as const;
      await sendReviewJob(parts.reviewQueue, job);
      await pipeline.drain();
    },
    record: ({ number }: SimulatedChange) =>
      readRecord(parts.store, changeSlot({ repository: repository.ref, number })),
  };
}

export function summaryOf(change: SimulatedChange): string {
  return change.comments().find(({ own }) => own)?.body ?? "";
}
