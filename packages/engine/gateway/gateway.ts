import pLimit from "p-limit";
import type { Interruption } from "../artifact/artifact.ts";
import { totalTokens } from "../artifact/rules.ts";
import { messageOf, PermanentError, RetryableError } from "../errors.ts";
import type { Allowance } from "../ports/allowance.ts";
import type { Model, ModelAnswer, ModelRequest, Models, TokenUsage } from "../ports/model.ts";
import { countTokens } from "../text/tokens.ts";
import { parseModelAnswer } from "./answer.ts";
import { Budget } from "./budget.ts";
import { Meter } from "./meter.ts";
import { type Failure, type Question, type Reply, sendable, toRequest } from "./question.ts";
import { askWithRepair } from "./repair.ts";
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
}

const PARALLEL_CALLS = 6;

const BAD_ENDINGS: Partial<Record<ModelAnswer["ending"], Failure>> = {
  "cut-off": { failure: "too-large", reason: "the model's answer was cut off" },
  overflow: { failure: "too-large", reason: "the request did not fit the model's context" },
  refused: { failure: "refused", reason: "the model refused to answer" },
};

/** The one door to a model. All text is masked on the way in and out, budgeted, metered and validated. */
export class Gateway {
  readonly meter: Meter;
  /** The first event that ended calls early. */
  interruption: Interruption | undefined;
  readonly #options: GatewayOptions;
  readonly #budget: Budget;
  readonly #limit = pLimit(PARALLEL_CALLS);
  #halted = false;

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.meter = options.meter ?? new Meter();
    this.#budget = new Budget(options.tokenBudget, options.allowance);
  }

  /** A model's failure is returned, never thrown. An invalid answer is sent back once for repair. */
  async ask<T>(question: Question<T>): Promise<Reply<T>> {
    const { models, mask, progress } = this.#options;
    const model = models[question.model ?? "main"];
    const request = toRequest(question, mask);
    const saved = progress && savedAnswer(progress, model, request);
    const after = question.after ?? 0;

    const earlier = await saved?.read();
    // A failure is final for its own run only. That run has also paid for the calls, and a later one has not.
    const isOwn = earlier?.runId === progress?.runId;
    const recalled = earlier && (earlier.failure ?? parseModelAnswer(earlier.text, question.schema, mask));
    if (earlier && recalled && ("value" in recalled || ("failure" in recalled && isOwn))) {
      const paid = isOwn ? earlier.calls : [];
      for (const [index, usage] of paid.entries()) {
        this.meter.count(request.purpose, usage, after + index + 1, model.prices);
        this.#budget.recall(totalTokens(usage));
      }
      return { ...recalled, depth: after + paid.length };
    }

    const calls: TokenUsage[] = [];
    const reply = await askWithRepair(question, request, mask, async (next) => {
      const answer = await this.#call(model, next);
      if ("failure" in answer) return answer;
      calls.push(answer.usage);
      this.meter.count(next.purpose, answer.usage, after + calls.length, model.prices);
      return BAD_ENDINGS[answer.ending] ?? answer;
    });
    if ("value" in reply) await saved?.write({ text: JSON.stringify(reply.value), calls });
    else if (reply.failure !== "interrupted") await saved?.write({ text: "", failure: reply, calls });
    return { ...reply, depth: after + calls.length };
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
    return result.vectors;
  }

  async #call(model: Model, request: ModelRequest): Promise<ModelAnswer | Failure> {
    const answer = await this.#spend(request.inputTokens, request.maxOutputTokens, (maxOutputTokens) => {
      this.#options.onPrompt?.(request);
      return this.meter.time(request.purpose, () =>
        model.ask({ ...request, maxOutputTokens }, this.#options.signal),
      );
    });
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
        spent = totalTokens(result.usage);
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
