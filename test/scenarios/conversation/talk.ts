import type { SimulatedChange } from "../../simulators/simulator.ts";
import { threadsOf, visible } from "../../support/posted.ts";
import type { World } from "../../support/world.ts";

/** Riffle's replies on the change, oldest first. */
export function repliesOf(change: SimulatedChange): string[] {
  return [...change.comments(), ...change.threads().flatMap(({ comments }) => comments)]
    .filter(({ own, body }) => own && body.startsWith("<!-- riffle:reply:"))
    .sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)))
    .map(({ body }) => visible(body));
}

/** Each resolves to what Riffle replied. `reply` writes in its first thread. */
export function talkIn(world: World) {
  async function repliesTo(change: SimulatedChange, write: () => unknown): Promise<string> {
    const before = repliesOf(change);
    write();
    await world.settle();
    const added = repliesOf(change);
    for (const reply of before) added.splice(added.indexOf(reply), 1);
    return added.join("\n");
  }
  return {
    comment: (change: SimulatedChange, body: string, by?: string) =>
      repliesTo(change, () => change.comment(body, { by })),
    reply: (change: SimulatedChange, body: string, by?: string) =>
      repliesTo(change, () => change.reply(threadsOf(change)[0]!, body, { by })),
  };
}
