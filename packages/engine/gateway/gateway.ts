import pLimit from "p-limit";
import type { Interruption } from "../artifact/artifact.ts";
import { billedTokens } from "../artifact/rules.ts";
import { messageOf, PermanentError, RetryableError } from "../errors.ts";
import type { Allowance } from "../ports/allowance.ts";
import type { Model, ModelAnswer, ModelRequest, Models, TokenUsage, Turn } from "../ports/model.ts";
import { clip } from "../text/lines.ts";
import { countTokens } from "../text/tokens.ts";
import { parseModelAnswer } from "./answer.ts";
import { Budget, worstCase } from "./budget.ts";
import type { OnProgress } from "./events.ts";
import { Meter } from "./meter.ts";
import { type Failure, type Question, type Reply, requestMaker, sendable } from "./question.ts";
import { type Progress, savedAnswer } from "./saved-answers.ts";

export interface GatewayOptions {
  models: Models;
  mask(text: string): string;
  tokenBudget: number;
  allowance?: Allowance | undefined;
  progress?: Progress | undefined;
  meter?: Meter | undefined;
  signal?: AbortSignal | undefined;
  stopReason?: (() => Promise<string | undefined>) | undefined;
  onPrompt?: ((request: ModelRequest) => void) | undefined;
  onProgress?: OnProgress | undefined;
}

const PARALLEL_CALLS = 6;

const BAD_ENDINGS: Partial<Record<ModelAnswer["ending"], Failure>> = {
  "cut-off": { failure: "too-large", reason: "the model's answer was cut off" },
  overflow: { failure: "too-large", reason: "the request did not fit the model's context", overflow: true },
  refused: { failure: "refused", reason: "the model refused to answer" },
};

/** The one door to a model. All text is masked on the way in and out, budgeted, metered and validated. */
export class Gateway {
  readonly meter: Meter;
  /** The first event that ended calls early. */
  interruption: Interruption | undefined;
  readonly requestFor: ReturnType<typeof requestMaker>;
  readonly onProgress: OnProgress | undefined;
  readonly #options: GatewayOptions;
  readonly #budget: Budget;
  readonly #limit = pLimit(PARALLEL_CALLS);
  #halted = false;

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.onProgress = options.onProgress;
    this.requestFor = requestMaker(options.mask);
    this.meter = options.meter ?? new Meter();
    this.#budget = new Budget(options.tokenBudget, options.allowance);
  }

  /** What is left of the budget, not counting what calls in flight have reserved. */
  get tokensLeft(): number {
    return this.#budget.left;
  }

  /** A model's failure is returned, never thrown. An invalid answer is sent back once for repair. */
  async ask<T>(question: Question<T>): Promise<Reply<T>> {
    const { models, mask, progress } = this.#options;
    const model = models[question.model ?? "main"];
    const saved = progress && savedAnswer(progress, model, this.requestFor(question));
    const after = question.after ?? 0;

    const earlier = await saved?.read();
    // A failure is final for its own run only. That run has also paid for the calls, and a later one has not.
    const isOwn = earlier?.runId === progress?.runId;
    const recalled = earlier && (earlier.failure ?? parseModelAnswer(earlier.text, question.schema, mask));
    const hasFailed = earlier?.failure || earlier?.fellShort;
    if (earlier && recalled && !("problem" in recalled) && (isOwn || !hasFailed)) {
      const paid = isOwn ? earlier.calls : [];
      for (const [index, usage] of paid.entries()) {
        this.meter.count(question.purpose, usage, after + index + 1, model.prices);
        this.#budget.recall(billedTokens(usage));
      }
      return { ...recalled, turns: earlier.turns, depth: after + paid.length };
    }

    const calls: TokenUsage[] = [];
    const turns: Turn[] = [];
    const reply = await this.#askTwice(question, turns, async (request) => {
      const answer = await this.#call(model, request);
      if ("failure" in answer) return answer;
      calls.push(answer.usage);
      this.meter.count(request.purpose, answer.usage, after + calls.length, model.prices);
      this.onProgress?.({
        kind: "call",
        purpose: request.purpose,
        usage: answer.usage,
        prices: model.prices,
        answer: { request, text: mask(answer.text) },
      });
      const failure = BAD_ENDINGS[answer.ending];
      return (failure?.failure === "too-large" && this.#salvaged(question, answer)) || failure || answer;
    });
    if ("value" in reply) await saved?.write({ text: JSON.stringify(reply.value), turns, calls });
    else if (reply.failure !== "interrupted")
      await saved?.write({ text: "", failure: reply, turns: [], calls });
    return { ...reply, turns, depth: after + calls.length };
  }

  /** Has later runs ask these questions again. They would otherwise recall the same shortfall for ever. */
  async askAgainLater(questions: readonly Question<unknown>[]): Promise<void> {
    const { models, progress } = this.#options;
    if (!progress) return;
    for (const question of questions) {
      const saved = savedAnswer(progress, models[question.model ?? "main"], this.requestFor(question));
      const earlier = await saved.read();
      if (earlier) await saved.write({ ...earlier, fellShort: true });
    }
  }

  #salvaged({ salvage, schema }: Question<unknown>, answer: ModelAnswer): ModelAnswer | undefined {
    const text = salvage?.(answer.text);
    return text && "value" in parseModelAnswer(text, schema, this.#options.mask)
      ? { ...answer, text }
      : undefined;
  }

  /** Adds what is said to `turns`. */
  async #askTwice<T>(
    question: Question<T>,
    turns: Turn[],
    call: (request: ModelRequest) => Promise<ModelAnswer | Failure>,
  ): Promise<{ value: T } | Failure> {
    const { mask } = this.#options;
    for (;;) {
      let answer = await call(this.requestFor({ ...question, turns: [...question.turns, ...turns] }));
      if ("failure" in answer) return answer;
      let parsed = parseModelAnswer(answer.text, question.schema, mask);
      if ("problem" in parsed) {
        answer = this.#salvaged(question, answer) ?? answer;
        parsed = parseModelAnswer(answer.text, question.schema, mask);
      }
      turns.push({ role: "assistant", text: mask(answer.text) || "(nothing)", reasoning: answer.reasoning });
      if ("value" in parsed) return parsed;
      if (turns.length > 1) return { failure: "invalid", reason: "the model's answer was not valid, twice" };
      const text = `That answer was not accepted. ${clip(parsed.problem, 1000)}\nGive the whole answer again, as JSON of the required shape.`;
      turns.push({ role: "user", text });
    }
  }

  /**
   * One vector for each text, or `undefined` when there is no embedder or the call could not be made.
   * With `onSkipped` the call is optional: its failure is told there, and interrupts nothing.
   */
  async embed(
    texts: readonly string[],
    onSkipped?: (reason: string) => void,
  ): Promise<number[][] | undefined> {
    const { models, mask, signal } = this.#options;
    const { embedder } = models;
    if (!embedder) return;
    const masked = texts.map((text) => sendable(text, mask));
    const result = await this.#spend(
      countTokens(masked.join("\n")),
      0,
      async () => {
        const { vectors, tokens } = await embedder.embed(masked, signal);
        return {
          vectors,
          usage: { inputTokens: tokens, outputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0 },
        };
      },
      onSkipped,
    );
    if ("failure" in result) return;
    this.meter.count("embed", result.usage, 0);
    this.onProgress?.({ kind: "call", purpose: "embed", usage: result.usage });
    return result.vectors;
  }

  async #call(model: Model, request: ModelRequest): Promise<ModelAnswer | Failure> {
    const answer = await this.#spend(
      worstCase(request.inputTokens),
      request.maxOutputTokens,
      (maxOutputTokens) => {
        this.#options.onPrompt?.(request);
        return this.meter.time(request.purpose, () =>
          model.ask({ ...request, maxOutputTokens }, this.#options.signal),
        );
      },
    );
    const isUnanswered = "ending" in answer && answer.ending === "unanswered";
    return isUnanswered
      ? this.#interrupt({ cause: "unanswered", message: "a request has no answer yet" })
      : answer;
  }

  #spend<T extends { usage: TokenUsage }>(
    inputTokens: number,
    outputTokens: number,
    call: (outputTokens: number) => Promise<T>,
    onSkipped?: (reason: string) => void,
  ): Promise<T | Failure> {
    const fail = (interruption: Interruption): Failure => {
      if (!onSkipped) return this.#interrupt(interruption);
      onSkipped(interruption.message);
      return { failure: "interrupted", reason: interruption.message };
    };
    return this.#limit(async () => {
      if (this.#halted && this.interruption) return fail(this.interruption);
      const { signal, stopReason } = this.#options;
      const stop = signal?.aborted ? messageOf(signal.reason) : await stopReason?.();
      if (stop) return fail({ cause: "stopped", message: stop });
      const grant = await this.#budget.reserve(inputTokens, outputTokens);
      if ("refused" in grant)
        return fail({ cause: "budget", message: grant.refused, retryAfterMs: grant.retryAfterMs });
      let spent = 0;
      try {
        const result = await call(grant.outputTokens);
        spent = billedTokens(result.usage);
        return result;
      } catch (error) {
        return fail(this.#interruptionBy(error));
      } finally {
        await grant.settle(spent);
      }
    });
  }

  #interruptionBy(error: unknown): Interruption {
    const { signal, mask } = this.#options;
    if (signal?.aborted) return { cause: "stopped", message: messageOf(signal.reason) };
    const message = mask(messageOf(error));
    if (error instanceof RetryableError)
      return { cause: "throttled", message, retryAfterMs: error.retryAfterMs };
    if (error instanceof PermanentError) return { cause: "rejected", message };
    throw error;
  }

  /** A spent budget or a missing offline answer leaves other, smaller or answered calls possible. */
  #interrupt(interruption: Interruption): Failure {
    const halts = interruption.cause !== "budget" && interruption.cause !== "unanswered";
    if (!this.interruption || (halts && !this.#halted)) this.interruption = interruption;
    this.#halted ||= halts;
    return { failure: "interrupted", reason: interruption.message };
  }
}
