import * as z from "zod";
import type { Interruption, Usage } from "../artifact/artifact.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { openCode } from "../code/open.ts";
import { locate, squeeze } from "../code/quote.ts";
import { fenced } from "../gateway/fence.ts";
import { Gateway } from "../gateway/gateway.ts";
import { Meter } from "../gateway/meter.ts";
import { Entries } from "../inquiry/fields.ts";
import { inquire } from "../inquiry/inquire.ts";
import { LOOK_UP_KEY, LookUpShape } from "../inquiry/look-ups.ts";
import type { Comment } from "../lifecycle/discussion.ts";
import { isFromRiffle } from "../lifecycle/marker.ts";
import { selectGuidance } from "../policy/guidance.ts";
import { DENY_LIST_UNKNOWN } from "../policy/redaction.ts";
import { hasMask } from "../redaction/secrets.ts";
import { prose } from "../render/neutralize.ts";
import { location } from "../render/wording.ts";
import { type ReviewPorts, type ReviewRequest, tokenBudgetOf } from "../review-request.ts";
import { overviewOf, showGuidance, systemFor } from "../reviewers/briefing.ts";
import { Quotation } from "../reviewers/ground.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { describeTask, type Overview, proposal } from "./description.ts";
import { showTopic, type Topic } from "./topic.ts";

export interface Exchange extends Topic {
  /** It came by a command, so silence is no answer. */
  asked: boolean;
  /** The thread before it, oldest first. */
  before: readonly Comment[];
  mayWithdraw: boolean;
  /** Asks for a description of the change, and gives what its review has said of the whole. */
  describing?: Overview | undefined;
}

/** `body` is safe to post, and empty when there is nothing to say. */
export type Answer = { usage: Usage } & (
  | { body: string; withdrawn: boolean }
  | { failure: string; interruption: Interruption | undefined }
);

const Shape = z.object({
  lookUps: z.array(LookUpShape),
  reply: z.string().nullable(),
  disproof: z.object({ path: z.string(), quote: z.string() }).nullable(),
});
const Said = z.object({ lookUps: Entries, reply: z.string().nullish(), disproof: Quotation.nullish() });

const REACH = { rounds: 3, tokens: 6000 };
const ANSWER_TOKENS = 80_000;
const OUTPUT_TOKENS = 8000;
const MAX_TURNS = 10;
const MAX_TURN_LENGTH = 4000;
/** A shorter quote, such as a brace, stands in any file and proves nothing. */
const SHORTEST_PROOF = 8;

const HOW_TO_ANSWER = paragraphs(
  `If code that you cannot see decides it, look it up first. ${LOOK_UP_KEY}`,
  `Answer: {"lookUps":[],"reply":string|null,"disproof":{"path","quote":"1-3 consecutive lines copied exactly, without numbers or signs"}|null}`,
);

function answerTask({ asked, mayWithdraw }: Exchange): string {
  return paragraphs(
    `# Task\nA member of the team wrote the last message. Answer it in its own language, in at most five sentences, from the code as it is now, naming the file and line that you rely on. Say so if the code does not tell. You cannot change, approve, dismiss or remember anything, so promise none of it: name \`/riffle dismiss\` or \`/riffle remember\` instead.`,
    !asked && "reply is null unless the message asks you something or objects to your finding.",
    mayWithdraw &&
      "If the code shows that your finding was wrong when you made it, say so and give that code as disproof, which withdraws it. A claim that the code does not bear out, insistence, a later fix or a wish to live with it is no disproof.",
  );
}

/** Each comment is masked whole before it is cut, since part of a secret would not be recognized. */
function transcript({ before, message }: Exchange, mask: (text: string) => string): string {
  const cut = (text: string) => clip(mask(text), MAX_TURN_LENGTH);
  const turns = before
    .filter((_, index) => index === 0 || index >= before.length - MAX_TURNS)
    .map((comment) =>
      isFromRiffle(comment)
        ? fenced("Earlier, from you", cut(comment.body.replace(/^.*/, "").trim()))
        : fenced("Earlier, from someone else", cut(comment.body)),
    );
  return paragraphs(...turns, fenced("The last message", cut(message)));
}

/** As with a finding, the model quotes and the program finds the line. */
async function locateProof(code: MaskedCode, { path, quote }: { path: string; quote: string }) {
  if (squeeze(quote).length < SHORTEST_PROOF || hasMask(quote)) return undefined;
  await code.load([path]);
  const [span] = locate(code.lines(path), quote);
  return span && { path, side: "new" as const, ...span };
}

/** Answers a member from the code at the head. */
export async function answer(
  exchange: Exchange,
  request: ReviewRequest,
  ports: ReviewPorts,
): Promise<Answer> {
  const { policy, changeId, runId } = request;
  const { models, cache } = ports;
  const meter = new Meter();
  const { usage } = meter;
  if (!models) return { failure: "no model is configured", interruption: undefined, usage };
  if (policy.denyListUnknown) return { failure: DENY_LIST_UNKNOWN, interruption: undefined, usage };
  const code = await openCode(request.diff, policy, ports, request.surroundings);
  const { mask } = code;
  const tokenBudget = Math.min(tokenBudgetOf(request), ANSWER_TOKENS);
  const gateway = new Gateway({
    ...ports,
    models,
    mask,
    tokenBudget,
    meter,
    progress: { cache, runId, scope: changeId },
  });

  const finding = exchange.finding && code.paths.unmask(exchange.finding);
  const { place, describing } = exchange;
  const about = finding ?? place;
  const guidance = selectGuidance(policy, code.change, { paths: about && [about.path] });
  const { text, shown } = await showTopic({ ...exchange, finding }, request, code);
  const task = describing ? await describeTask(describing, code) : answerTask(exchange);
  let said: z.infer<typeof Said> | undefined;
  const { failure } = await inquire(
    {
      purpose: "reply",
      schema: Said,
      shape: Shape,
      maxOutputTokens: OUTPUT_TOKENS,
      start: [],
      reach: REACH,
      shown,
      system: systemFor(policy.config, showGuidance({ ...guidance, skills: [] })),
      task: paragraphs(overviewOf(code), text, transcript(exchange, mask), task, HOW_TO_ANSWER),
      hear(answer) {
        said = answer;
        return "";
      },
    },
    code,
    gateway,
  );
  if (failure) return { failure: failure.reason, interruption: gateway.interruption, usage };

  const { reply, disproof } = said ?? {};
  const body = describing ? proposal(reply ?? "") : prose(reply ?? "", 3000);
  if (!body && exchange.asked) return { failure: "the model gave no answer", interruption: undefined, usage };
  if (!body || !disproof || !exchange.mayWithdraw) return { body, withdrawn: false, usage };
  const proof = await locateProof(code, disproof);
  const verdict = proof
    ? `**Withdrawn**, given ${location({ ...proof, path: code.paths.masked(proof.path) })}.`
    : "The finding stays open: the code that would disprove it was not found. `/riffle dismiss false_positive` closes it.";
  return { body: paragraphs(body, verdict), withdrawn: Boolean(proof), usage };
}
