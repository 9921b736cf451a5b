import * as z from "zod";
import { MINUTE } from "../clock.ts";
import { VISIBILITY_MS } from "./queue.ts";

export const Held = z.object({
  id: z.string(),
  group: z.string(),
  body: z.string(),
  sentAt: z.number(),
  attempts: z.int(),
});
export type Held = z.infer<typeof Held>;

/** One step in a queue's life. Replaying the steps rebuilds it. */
export const Step = z.discriminatedUnion("op", [
  z.object({ op: z.literal("seen"), deduplicationId: z.string(), at: z.number() }),
  z.object({ op: z.literal("add"), message: Held }),
  z.object({ op: z.enum(["take", "remove"]), group: z.string(), id: z.string() }),
]);
export type Step = z.infer<typeof Step>;

const DEDUPLICATION_MS = 5 * MINUTE;

/** The rules of an SQS FIFO queue, in memory. Visibility is no step: after a restart nothing is in flight. */
export class Fifo {
  readonly #groups = new Map<string, { messages: Held[]; hiddenUntil: number }>();
  readonly #seen = new Map<string, number>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  apply(step: Step): void {
    if (step.op === "seen") {
      this.#seen.set(step.deduplicationId, step.at);
    } else if (step.op === "add") {
      const group = this.#groups.get(step.message.group) ?? { messages: [], hiddenUntil: 0 };
      this.#groups.set(step.message.group, group);
      group.messages.push({ ...step.message });
      this.#size++;
    } else {
      const group = this.#groups.get(step.group);
      const first = group?.messages[0];
      if (!group || first?.id !== step.id) return;
      if (step.op === "take") {
        first.attempts++;
        return;
      }
      group.messages.shift();
      this.#size--;
      // Its next message goes behind the other groups, so a busy change cannot starve them.
      this.#groups.delete(step.group);
      if (group.messages.length > 0) this.#groups.set(step.group, { ...group, hiddenUntil: 0 });
    }
  }

  hasSeen(deduplicationId: string, now: number): boolean {
    for (const [id, at] of this.#seen) {
      if (now - at < DEDUPLICATION_MS) break;
      this.#seen.delete(id);
    }
    return this.#seen.has(deduplicationId);
  }

  /** The first message of a group that has none in flight, which is then hidden. */
  claim(now: number): Held | undefined {
    for (const group of this.#groups.values()) {
      if (group.hiddenUntil > now) continue;
      group.hiddenUntil = now + VISIBILITY_MS;
      return group.messages[0];
    }
    return undefined;
  }

  hide({ group: name, id }: Held, until: number): void {
    const group = this.#groups.get(name);
    if (group?.messages[0]?.id === id) group.hiddenUntil = until;
  }

  /** The fewest steps that rebuild the queue. */
  steps(): Step[] {
    const seen = [...this.#seen].map(([deduplicationId, at]): Step => ({ op: "seen", deduplicationId, at }));
    const held = [...this.#groups.values()].flatMap(({ messages }) => messages);
    return [...held.map((message): Step => ({ op: "add", message })), ...seen];
  }
}
