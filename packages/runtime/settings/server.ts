import * as z from "zod";

const Count = z.coerce.number("expected a whole number").int().positive();

/** What `sst.config.ts` decides for a deployment, `riffle serve` reads from here. */
export const ServerSettings = z.object({
  RIFFLE_CONCURRENCY: Count.default(8),
  RIFFLE_CACHE_DAYS: Count.default(30),
  RIFFLE_ARTIFACT_DAYS: Count.default(90),
});
export type ServerSettings = z.infer<typeof ServerSettings>;
