// The promises that must hold at every moment. Each write to the forge is judged as it lands.
import { ok } from "node:assert";
import type { SimulatedChange } from "../simulators/simulator.ts";
import { checkOf, summariesOf, threadsOf } from "../support/posted.ts";
import type { People } from "./people.ts";
import { slotOf } from "./project.ts";

const repliesIn = (change: SimulatedChange) =>
  [...change.comments(), ...change.threads().flatMap(({ comments }) => comments)]
    .filter(({ own, body }) => own && body.startsWith("<!-- riffle:reply:"))
    .map(({ body }) => body.split("\n")[0]);

export function repeatsIn(change: SimulatedChange): string[] {
  const posted = [
    ...threadsOf(change).map(({ text }) => `the thread of defect ${slotOf(text)}`),
    ...summariesOf(change).map(() => "the summary"),
    ...repliesIn(change).map((marker) => `the reply ${marker}`),
  ];
  return posted.filter((each, index) => posted.indexOf(each) < index);
}

/** No job can see what happens after its reads, so it may go by any state that held while it ran. */
export function startWitness(people: People, { lag, mayRepeat }: { lag: number; mayRepeat(): boolean }) {
  const { change, heads } = people;
  const firstHead = Math.max(heads.length - (lag > 0 ? 2 : 1), 0);
  const wasClosed = change.state !== "open";
  const excusedAtStart = people.excused();
  const decidedAtStart = new Map(people.decisions);
  const inView = () => heads.slice(firstHead);
  const standing = (slot: number) => {
    const decision = people.decisions.get(slot);
    return decision?.knowable && decision === decidedAtStart.get(slot) ? decision.deed : undefined;
  };
  const checks = () => heads.map((head) => checkOf(change, head));

  /** Call it before a write, and its result after. */
  return () => {
    const before = new Map(threadsOf(change).map((thread) => [thread.id, thread]));
    const checksBefore = checks();
    return () => {
      ok(mayRepeat() || repeatsIn(change).length === 0, `1: posted twice: ${repeatsIn(change)}`);
      for (const { id, text, commit, resolved } of threadsOf(change)) {
        const [slot, was] = [slotOf(text), before.get(id)];
        ok(slot >= 0, `a thread is on a line with no defect: ${text}`);
        if (!was) {
          ok(inView().includes(commit), "a thread was posted on a commit that was no longer the head");
          ok(standing(slot) !== "delete", `3: defect ${slot} was posted again after a member deleted it`);
        } else if (resolved && !was.resolved && !people.dismissed.has(slot)) {
          const isGone = inView().some((head) => !people.defectsAt(head).includes(slot));
          ok(isGone, `2: defect ${slot} was resolved while it stood`);
          ok(standing(slot) !== "unresolve", `3: defect ${slot} was resolved after a member reopened it`);
        } else if (!resolved && was.resolved) {
          ok(standing(slot) !== "resolve", `3: defect ${slot} was reopened after a member resolved it`);
        }
      }
      const excused = [...excusedAtStart, ...people.excused()];
      for (const [index, state] of checks().entries()) {
        if (state === checksBefore[index] || state === "failure" || state === "running") continue;
        // A commit that this change has left belongs to the others that have it.
        const hasLeft =
          wasClosed || change.state !== "open" || inView().some((head) => head !== heads[index]);
        if (hasLeft && people.twins.some(({ head }) => head === heads[index])) continue;
        const left = people.defectsAt(heads[index]!).filter((slot) => !excused.includes(slot));
        ok(left.length === 0, `4: the gate is ${state} on a commit with defect ${left}`);
      }
    };
  };
}
