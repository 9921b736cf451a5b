import { LISTING_KEY } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { type Shown, withSnippets } from "../context/selection.ts";
import type { Snippet } from "../context/snippet.ts";
import { worstCase } from "../gateway/budget.ts";
import { FENCE_RULE } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Failure, Question } from "../gateway/question.ts";
import type { Turn } from "../ports/model.ts";
import { count } from "../text/count.ts";
import { paragraphs } from "../text/lines.ts";
import { describeLookUps, lookUp } from "./look-ups.ts";

export const SYSTEM = `You review code changes for a team that wants every real defect reported and nothing else. ${FENCE_RULE} ${LISTING_KEY} Answer with one JSON object only.`;

/** How far a model may follow its leads: the rounds of look-ups, and the tokens of code for all of them. */
export interface Reach {
  rounds: number;
  tokens: number;
}

export const NO_REACH: Reach = { rounds: 0, tokens: 0 };

export interface Inquiry<T> extends Omit<Question<T>, "turns"> {
  /** What it shares with other conversations. Their `cache` marks say whether any does. */
  start: readonly Turn[];
  task: string;
  /** The purpose of its later calls, if that differs. */
  laterPurpose?: Question<T>["purpose"];
  reach: Reach;
  /** Lines that `start` and `task` hold already. */
  shown: Shown;
  /** Takes each answer. Resolves to what else the model must be asked; it must not ask without end. */
  hear(answer: T, willLookUp: boolean): Promise<string> | string;
  /** Once the model has no more to say: whether it left out something that it owed. */
  fellShort?(): boolean;
}

export interface Inquired {
  /** The answers that came before it were heard. */
  failure?: Failure | undefined;
  answers: number;
  depth: number;
  lookedUp: Snippet[];
}

/** With less room than this, a round would show next to nothing. */
const SMALLEST_ROUND = 300;
/** The part of its tokens that one round may take while others can follow. */
const ROUND_SHARE = 0.65;
/** A round is begun only if the budget could pay for it and for a verifier, both with nothing cached. */
const CALLS_IN_RESERVE = 3;

function offer({ rounds, tokens }: Reach): string {
  return rounds > 0
    ? `You have ${count(rounds, "round")} of look-ups left, for about ${Math.round(tokens / 120) * 10} lines in all.`
    : "No look-ups are left: conclude from what you have.";
}

/** Ends a turn of ours. It is cached only if a later request can repeat it. */
const turnOf = (reach: Reach, ...parts: string[]): Turn => ({
  role: "user",
  text: paragraphs(...parts, offer(reach)),
  cache: reach.rounds > 0,
});

export function openingOf<T>({ start, task, reach, ...question }: Omit<Inquiry<T>, "hear">): Question<T> {
  const turns = start.map((turn) => (reach.rounds > 0 ? { ...turn, cache: true } : turn));
  return { ...question, turns: [...turns, turnOf(reach, task)] };
}

/**
 * Question, look-ups, answer, until the model has no lead left. The conversation only ever grows, so each request
 * starts with the last one, and a provider's cache pays for the code once.
 */
export async function inquire<T extends { lookUps: unknown[] }>(
  inquiry: Inquiry<T>,
  code: MaskedCode,
  gateway: Gateway,
): Promise<Inquired> {
  let question = openingOf(inquiry);
  let { reach } = inquiry;
  let reply = await gateway.ask(question);
  const lookedUp: Snippet[] = [];
  const answered: Question<T>[] = [];

  for (let answers = 0; ; answers++) {
    const { depth } = reply;
    if ("failure" in reply) return { failure: reply, answers, depth, lookedUp };
    const wanted = reach.rounds > 0 ? reply.value.lookUps : [];
    const remark = await inquiry.hear(reply.value, wanted.length > 0);
    answered.push(question);
    if (!remark && wanted.length === 0) {
      if (inquiry.fellShort?.()) await gateway.askAgainLater(answered);
      return { answers: answers + 1, depth, lookedUp };
    }

    gateway.onProgress?.({ kind: "look-up", subjects: describeLookUps(wanted) });
    const past = [...question.turns, ...reply.turns];
    const isAffordable =
      gateway.tokensLeft >
      CALLS_IN_RESERVE * worstCase(gateway.requestFor(question).inputTokens + reach.tokens);
    let room = reach.rounds > 1 ? Math.floor(reach.tokens * ROUND_SHARE) : reach.tokens;
    let rounds = isAffordable ? Math.max(reach.rounds - 1, 0) : 0;
    // A model with a small context gets less and less, and at last only the word that there is no room.
    for (;;) {
      const found =
        wanted.length > 0 &&
        room > 0 &&
        (await lookUp(wanted, code, withSnippets(inquiry.shown, lookedUp), room));
      const tokens = reach.tokens - (found ? found.tokens : 0);
      const left = { rounds: tokens < SMALLEST_ROUND ? 0 : rounds, tokens };
      const results = found ? found.text : wanted.length > 0 ? "There is no room for your look-ups." : "";
      const purpose = inquiry.laterPurpose ?? inquiry.purpose;
      question = { ...question, purpose, after: depth, turns: [...past, turnOf(left, results, remark)] };
      reply = await gateway.ask(question);
      if (!found || !("failure" in reply) || reply.failure !== "too-large") {
        lookedUp.push(...(found ? found.snippets : []));
        reach = left;
        break;
      }
      room = found.tokens / 3 < SMALLEST_ROUND ? 0 : Math.floor(found.tokens / 3);
      rounds = 0;
    }
  }
}
