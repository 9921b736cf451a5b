import * as z from "zod";
import { MINUTE } from "../clock.ts";
import { newRunId } from "./artifacts.ts";

/** Longer than an attempt that times out and the wait for the next, which sets a new deadline. */
const OVERDUE_AFTER_MS = 45 * MINUTE;

/** Review and publish both give these, and a notice is sent again when its reason differs. */
export const REASONS = {
  paused: "Reviews of this change are paused. Comment /riffle resume to go on.",
  newerCommit: "A newer commit took its place.",
};

/** A review is repeated only when one of these differs. */
const ReviewInputs = z.object({ head: z.string(), base: z.string(), policy: z.string() });
export type ReviewInputs = z.infer<typeof ReviewInputs>;

/** Times are milliseconds since the epoch. */
const AnyRun = z.object({
  id: z.string(),
  deliveryId: z.string(),
  head: z.string(),
  startedAt: z.number(),
  /** The team has set `gate.failOn`. */
  gate: z.boolean(),
  /** Absent until the policy has been read. */
  inputs: ReviewInputs.optional(),
  /** A person asked for it. */
  requested: z.enum(["review", "full-review"]).optional(),
  focus: z.string().optional(),
});

const OpenRun = AnyRun.extend({
  /** Starts since the last orderly end. A crash counts. */
  attempts: z.int(),
  /** Times that it waited out a throttle, and times that it went on after a time limit or a restart. */
  waits: z.int(),
  resumes: z.int(),
  /** Past this, it is overdue. */
  deadline: z.number(),
  /** The sweep found it overdue once, and queued it again. */
  revived: z.boolean().optional(),
});

/** A daily budget cut it short, and renews then. `renewals` counts the days on which the review went on. */
const Renewal = z.object({ renewsAt: z.number().optional(), renewals: z.int().optional() });
export type Renewal = z.infer<typeof Renewal>;

/** `withheld`: the mode forbids posting. `superseded`: the head moved or the change closed. */
const Ending = z.enum(["withheld", "superseded", "skipped", "failed"]);

/** The latest work on a change. */
export const Run = z.discriminatedUnion("status", [
  OpenRun.extend({ status: z.enum(["queued", "reviewing"]) }),
  OpenRun.extend({
    status: z.literal("waiting"),
    notBefore: z.number().optional(),
    reason: z.string().optional(),
  }),
  OpenRun.extend({ status: z.literal("publishing"), ...Renewal.shape }),
  AnyRun.extend({ status: z.literal("published"), ...Renewal.shape }),
  AnyRun.extend({ status: Ending, reason: z.string() }),
]);
export type Run = z.infer<typeof Run>;
export type OpenRun = Extract<Run, { deadline: number }>;

export type RunEvent =
  | { type: "begun"; now: number; inputs: ReviewInputs; gate: boolean }
  | { type: "throttled"; notBefore: number; reason: string }
  | { type: "interrupted" | "renewed" | "paused" }
  | { type: "turned-off" | "requeued"; now: number }
  | { type: "reviewed"; now: number; renewal: Renewal }
  /** `again`: the threads have changed in a way that only another review can judge. */
  | { type: "published"; again: boolean }
  | { type: "ended"; status: z.infer<typeof Ending>; reason: string; gate?: boolean };

export function newRun(deliveryId: string, head: string, now: number): OpenRun {
  const effort = { attempts: 0, waits: 0, resumes: 0, deadline: now + OVERDUE_AFTER_MS };
  return { id: newRunId(now), deliveryId, head, status: "queued", startedAt: now, gate: false, ...effort };
}

export function isOpen(run: Run | undefined): run is OpenRun {
  return run !== undefined && "deadline" in run;
}

/** Its review stands, or is on its way to the forge. */
export function hasReview(run: Run | undefined): boolean {
  return run?.status === "published" || run?.status === "publishing";
}

/** The only way in which a run changes. An event that comes too late leaves it as it is. */
export function transition(run: Run, event: RunEvent): Run {
  if (event.type === "paused") return { ...run, requested: undefined };
  if (event.type === "renewed") return run.status === "published" ? { ...run, renewsAt: undefined } : run;
  // A run that was withheld or failed is published after all when its job is sent again.
  if (event.type === "published")
    return {
      ...AnyRun.parse(run),
      ...Renewal.parse(run),
      status: "published",
      inputs: event.again ? undefined : run.inputs,
    };
  if (!isOpen(run)) return run;

  const open = OpenRun.parse(run);
  const deadline = "now" in event ? event.now + OVERDUE_AFTER_MS : run.deadline;
  const waiting = { ...open, status: "waiting", attempts: 0 } as const;
  switch (event.type) {
    case "begun":
      return {
        ...open,
        status: "reviewing",
        inputs: event.inputs,
        gate: event.gate,
        attempts: run.attempts + 1,
        deadline,
      };
    case "throttled":
      return { ...waiting, waits: run.waits + 1, notBefore: event.notBefore, reason: event.reason };
    case "interrupted":
      return { ...waiting, resumes: run.resumes + 1 };
    case "turned-off":
      return { ...waiting, notBefore: event.now };
    case "requeued":
      return run.status === "waiting"
        ? { ...run, deadline, notBefore: undefined, revived: run.notBefore === undefined }
        : { ...run, deadline, revived: true };
    case "reviewed":
      return { ...open, ...event.renewal, status: "publishing", attempts: 0, deadline };
    case "ended":
      return {
        ...AnyRun.parse(run),
        status: event.status,
        reason: event.reason,
        gate: event.gate ?? run.gate,
      };
  }
}
