import type { Discussion } from "@riffle/engine/lifecycle/discussion";
import { duplicatesIn } from "@riffle/engine/lifecycle/duplicates";
import { AmbiguousWriteError } from "@riffle/platforms/forge";
import { isRefusal } from "@riffle/platforms/http/failure";
import { SECOND } from "@riffle/runtime/clock";
import type { Target } from "./target.ts";
import { Writer } from "./writer.ts";

/** GitHub cuts a request off after 10 seconds, and its work may go on for a while after that. */
const READ_BACK_AFTER = [5 * SECOND, 15 * SECOND];

/**
 * Runs `pass`, which compares the discussion with what it should be and writes the difference. After a write
 * that may or may not have landed, it waits and starts over from a fresh read, as it does at once when a comment
 * was deleted under it. It ends by removing duplicates.
 */
export async function converge<Result>(
  { forge, number, clock }: Target,
  pass: (discussion: Discussion, writer: Writer) => Promise<Result>,
): Promise<Result> {
  const writer = new Writer(forge, number);
  for (let round = 0; ; round++) {
    try {
      const discussion = await forge.readDiscussion(number);
      const result = await pass(discussion, writer);
      const latest = writer.created ? await forge.readDiscussion(number) : discussion;
      for (const copy of duplicatesIn(latest)) await forge.deleteComment(number, copy);
      return result;
    } catch (error) {
      const wait = READ_BACK_AFTER[round];
      if (wait === undefined) throw error;
      if (error instanceof AmbiguousWriteError) await clock.sleep(Math.max(wait, error.retryAfterMs ?? 0));
      else if (!isRefusal(error, 404)) throw error;
    }
  }
}
