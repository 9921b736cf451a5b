import type { Webhooks } from "../simulator.ts";
import type { World } from "./state.ts";

export function controlWebhooks(world: World): Webhooks {
  const webhooks: Webhooks = {
    pending: world.pending,
    take: () => world.pending.splice(0),
    async send(delivery, to) {
      const attempt = { id: world.nextId(), delivery, status: 0, at: world.now() };
      world.attempts.push(attempt);
      const response = await (typeof to === "string" ? fetch(delivery.request(to)) : to(delivery.request()));
      attempt.status = response.status;
      return response;
    },
    async deliver(to) {
      const statuses: number[] = [];
      for (const delivery of webhooks.take()) {
        const response = await webhooks.send(delivery, to);
        await response.arrayBuffer();
        statuses.push(response.status);
      }
      return statuses;
    },
  };
  return webhooks;
}
