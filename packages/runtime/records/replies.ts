import { Fingerprint, Waiver } from "@riffle/engine/artifact/finding";
import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { ChangeRef } from "./change.ts";
import type { RecordSlot } from "./record.ts";

const Reply = z.object({
  /** Markdown that is ready to post, but for its marker. */
  body: z.string(),
  /** The finding whose thread the reply closes. */
  settle: z
    .object({
      fingerprint: Fingerprint,
      as: z.enum(["dismissed", "withdrawn"]),
      waiver: Waiver.optional(),
      /** The waiver lifts no gate, so the thread is left for another member to resolve. */
      stillBlocks: z.boolean().optional(),
    })
    .optional(),
});
export type Reply = z.infer<typeof Reply>;

const ReplyRecord = z.object({ version: z.literal(1), ...Reply.partial().shape });

export function replySlot(reply: ChangeRef & { replyId: string }): RecordSlot<z.infer<typeof ReplyRecord>> {
  return {
    key: `${prefixOf("artifacts", reply.repository)}${reply.number}/replies/${reply.replyId}.json`,
    schema: ReplyRecord,
    initial: { version: 1 },
  };
}
