import * as z from "zod";

/** What a deployment creates. Each function is given, and picks, only those that it uses. */
export const Resources = z.object({
  RIFFLE_URL: z.url(),
  RIFFLE_BUCKET: z.string(),
  RIFFLE_REVIEW_QUEUE_URL: z.url(),
  RIFFLE_PUBLISH_QUEUE_URL: z.url(),
  RIFFLE_REVIEW_DEAD_LETTER_URL: z.url(),
  RIFFLE_PUBLISH_DEAD_LETTER_URL: z.url(),
});
