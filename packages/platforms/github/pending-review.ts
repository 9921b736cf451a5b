import { RetryableError } from "@riffle/engine/errors";
import * as z from "zod";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { isRefusal } from "../http/failure.ts";
import { type Session, User } from "./session.ts";

const Reviews = z.array(
  z.object({ id: NumericId, state: z.string(), body: z.string().nullish(), user: User }),
);
const DRAFTING_TIME_MS = 10 * 60_000;

/** An account's unsubmitted review makes GitHub refuse all its other reviews and replies. */
export async function pastPendingReview(session: Session, number: number, write: () => Promise<unknown>) {
  try {
    await write();
  } catch (error) {
    if (!isRefusal(error, 422) || !error.message.includes("pending review")) throw error;
    await clearPendingReview(session, number);
    await write();
  }
}

async function clearPendingReview({ name, client }: Session, number: number) {
  const octokit = client("comment");
  const route = `/repos/{owner}/{repo}/pulls/${number}/reviews`;
  const reviews = parseAnswer(Reviews, await octokit.paginate(`GET ${route}`, { ...name, per_page: 100 }));
  const pending = reviews.find(({ state }) => state === "PENDING");
  if (!pending) return;
  // Under a personal token, the pending review may be its owner's work in progress.
  const isPersons = async () =>
    pending.body || (await octokit.paginate(`GET ${route}/${pending.id}/comments`, name)).length > 0;
  if (!pending.user.isBot && (await isPersons())) {
    throw new RetryableError(
      `${pending.user.login}, who owns GITHUB_TOKEN, must submit or discard a pending review`,
      {
        retryAfterMs: DRAFTING_TIME_MS,
      },
    );
  }
  await octokit.request(`DELETE ${route}/${pending.id}`, name);
}
