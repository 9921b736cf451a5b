import { MINUTE } from "@riffle/runtime/clock";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import { onTestFinished } from "vitest";
import type { Files, ForgeName, SimulatedChange, SimulatorOptions } from "../simulators/simulator.ts";
import { startWorld } from "./world.ts";

export const BUG = { "src/total.ts": "export const total = (a: number, b: number) => a - b;\n" };
export const FIX = { "src/total.ts": "export const total = (a: number, b: number) => a + b;\n" };
export const DEFECTS = [{ quote: "a - b" }];

/** A world with one repository and a model that finds `BUG`, whose clock moves only when a test says so. */
export async function startPipeline(
  forge: ForgeName,
  {
    settings,
    files,
    simulated,
  }: { settings?: Record<string, string>; files?: Files; simulated?: SimulatorOptions } = {},
) {
  const world = await startWorld(forge, { defects: DEFECTS, env: settings, simulator: simulated });
  onTestFinished(world.close);
  const { clock, log, store, queues, deliver, sim: simulator } = world;
  const repository = simulator.createRepository({ files: { "README.md": "# Shop\n", ...files } });
  const model = { beforeCall: (): unknown => undefined };
  world.script = async () => void (await model.beforeCall());
  const parts = { clock, log, store, reviewQueue: queues.review, publishQueue: queues.publish };
  const pipeline = world.pipeline();
  let commands = 0;

  return {
    ...parts,
    ...pipeline,
    simulator,
    repository,
    model,
    calls: world.models.requests,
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
