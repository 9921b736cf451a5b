import type { Anchor } from "@riffle/engine/artifact/finding";
import { RetryableError } from "@riffle/engine/errors";
import * as z from "zod";
import type { Forge, ForgeChange, NewThread } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { isRefusal } from "../http/failure.ts";
import { type Session, User } from "./session.ts";

/** GitHub cuts a request off after ten seconds, which larger reviews reach. */
const THREADS_PER_REVIEW = 30;

export function reviewWriter(session: Session): Forge["postThreads"] {
  /** One bad anchor fails the whole review, and GitHub does not say which: halving finds it. */
  async function post(change: ForgeChange, threads: readonly NewThread[]): Promise<NewThread[]> {
    const review = {
      ...session.name,
      pull_number: change.number,
      commit_id: change.head,
      event: "COMMENT" as const,
      body: `Riffle has ${threads.length === 1 ? "a comment" : `${threads.length} comments`} on ${change.head.slice(0, 7)}.`,
      comments: threads.map(({ anchor, body }) => ({ body, ...placeOf(anchor) })),
    };
    try {
      await pastPendingReview(session, change.number, () =>
        session.client("comment").pulls.createReview(review),
      );
      return [];
    } catch (error) {
      if (!isRefusal(error, 422)) throw error;
      if (/commit_?(id|oid)|not part of the pull request/i.test(error.message)) {
        throw new RetryableError(`${change.head} is no longer part of the pull request`, { cause: error });
      }
      if (threads.length === 1) return [...threads];
      const half = Math.ceil(threads.length / 2);
      return [...(await post(change, threads.slice(0, half))), ...(await post(change, threads.slice(half)))];
    }
  }

  return async (change, threads) => {
    const refused: NewThread[] = [];
    for (let at = 0; at < threads.length; at += THREADS_PER_REVIEW) {
      refused.push(...(await post(change, threads.slice(at, at + THREADS_PER_REVIEW))));
    }
    return { refused };
  };
}

function placeOf({ path, start, end }: Anchor) {
  // A range of removed code may begin or end on an unchanged line, which exists on both sides.
  const kinds = [start.kind, end.kind];
  const isOld = kinds.includes("removed") && !kinds.includes("added");
  const [first, last] = [start, end].map(({ kind, oldLine, newLine }) =>
    isOld || kind === "removed" ? { side: "LEFT", line: oldLine } : { side: "RIGHT", line: newLine },
  );
  const isRange = first?.side !== last?.side || first?.line !== last?.line;
  return { path, ...last, ...(isRange ? { start_side: first?.side, start_line: first?.line } : {}) };
}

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
