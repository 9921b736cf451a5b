import { Category, Fingerprint } from "@riffle/engine/artifact/finding";
import * as z from "zod";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { RecordSlot } from "./record.ts";

const ThreadFeedback = z.object({
  fingerprint: Fingerprint,
  category: Category,
  /** `resolved`: by a member's hand, with no command. */
  state: z.enum(["open", "fixed", "resolved", "dismissed", "withdrawn"]),
  up: z.int(),
  down: z.int(),
});
export type ThreadFeedback = z.infer<typeof ThreadFeedback>;

const FeedbackRecord = z.object({ version: z.literal(1), threads: z.array(ThreadFeedback) });

/** What people made of a change's threads, as of its last review or its closing. */
export function feedbackSlot(change: {
  repository: RepositoryId;
  number: number | string;
}): RecordSlot<z.infer<typeof FeedbackRecord>> {
  return {
    key: `${prefixOf("memory", change.repository)}feedback/${change.number}.json`,
    schema: FeedbackRecord,
    initial: { version: 1, threads: [] },
  };
}
