import type { SimulatedChange } from "../simulators/simulator.ts";

/** A comment as a reader sees it. */
export function visible(body: string): string {
  return body.replace(/^<!-- riffle:.*\s*/, "");
}

export function summariesOf(change: SimulatedChange) {
  return change.comments().filter(({ own, body }) => own && body.startsWith("<!-- riffle:summary:"));
}

/** Throws unless there is exactly one. */
export function summaryOf(change: SimulatedChange): string {
  const summaries = summariesOf(change);
  if (summaries.length !== 1) throw new Error(`Expected one summary, found ${summaries.length}.`);
  return visible(summaries[0]!.body);
}

/** Riffle's threads, each with the text of its first comment. */
export function threadsOf(change: SimulatedChange) {
  return change
    .threads()
    .filter(({ comments }) => comments[0]?.own)
    .map((thread) => ({ ...thread, body: visible(thread.comments[0]!.body) }));
}

/** The state of the last check on the head, or on another commit. */
export function checkOf(change: SimulatedChange, commit = change.head): string | undefined {
  return change.repository.checks(commit).at(-1)?.state;
}
