import { setting, Text } from "@riffle/platforms/settings";
import * as z from "zod";

/** What a deployment creates. Kept out of table.ts, which would slow ingest's cold start. */
export const Resources = z.object({
  RIFFLE_STAGE: setting(Text, "The `stage` dimension of the metrics", {
    readers: ["ingest", "review", "publish", "sweep"],
  }),
  RIFFLE_URL: setting(
    z.url(),
    "Where the forges reach ingest. For `riffle serve`, `riffle setup` stores it.",
  ),
  RIFFLE_BUCKET: setting(z.string(), "The bucket", { readers: ["review", "publish", "sweep"] }),
  RIFFLE_REVIEW_QUEUE_URL: setting(z.url(), "The review queue", { readers: ["ingest", "review", "sweep"] }),
  RIFFLE_PUBLISH_QUEUE_URL: setting(z.url(), "The other queue", { readers: ["review", "publish", "sweep"] }),
  RIFFLE_REVIEW_DEAD_LETTER_URL: setting(z.url(), "The review queue's dead letters"),
  RIFFLE_PUBLISH_DEAD_LETTER_URL: setting(z.url(), "The publish queue's dead letters"),
});
