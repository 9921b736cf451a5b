import { createLimiter } from "../simulators/forge/http.ts";
import type { World } from "./world.ts";

/** The forge refuses every request past this many a minute, and gives no warning before it does. */
export function limitRequests({ sim, clock }: World, perMinute: number): void {
  const use = createLimiter(clock.now);
  sim.faults.onRequest(() => {
    const { left, wait } = use("all", perMinute, 60);
    if (left < 0) return new Response("Retry later", { status: 429, headers: { "retry-after": `${wait}` } });
  });
}
