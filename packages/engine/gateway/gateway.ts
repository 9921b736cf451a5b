import pLimit from "p-limit";
import type { Interruption } from "../artifact/artifact.ts";
import { messageOf, PermanentError, RetryableError } from "../errors.ts";
import type { Allowance } from "../ports/allowance.ts";
import type { Model, ModelAnswer, ModelRequest, Models, TokenUsage } from "../ports/model.ts";
import { clip } from "../text/lines.ts";
import { countTokens } from "../text/tokens.ts";
import { parseAnswer } from "./answer.ts";
import { Budget } from "./budget.ts";
import { fenced, paragraphs } from "./fence.ts";
import { Meter } from "./meter.ts";
import { type Failure, type Question, type Reply, toRequest } from "./question.ts";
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
    let depth = (question.after ?? 0) + 1;

    const earlier = await saved?.read();
    const recalled = earlier && parseAnswer(earlier.text, question.schema, mask);
    if (earlier && recalled && "value" in recalled) {
      if (earlier.runId !== progress?.runId) return { ...recalled, depth: depth - 1 };
      this.meter.count(request.purpose, earlier.usage, depth, model.prices);
      this.#budget.recall(earlier.usage.inputTokens + earlier.usage.outputTokens);
      return { ...recalled, depth };
    }

    let answer = await this.#call(model, request, depth);
    if ("failure" in answer) return { ...answer, depth };
    let parsed = parseAnswer(answer.text, question.schema, mask);
    if ("problem" in parsed) {
      const prompt = paragraphs(
        question.prompt,
        fenced("Your last answer", clip(answer.text, 12_000)),
        `That answer was not accepted. ${clip(parsed.problem, 1000)}\nGive the whole answer again, as JSON of the required shape.`,
      );
      answer = await this.#call(model, toRequest({ ...question, prompt }, mask), ++depth);
      if ("failure" in answer) return { ...answer, depth };
      parsed = parseAnswer(answer.text, question.schema, mask);
    }
    if ("problem" in parsed)
      return { failure: "invalid", reason: "the model's answer was not valid, twice", depth };
    await saved?.write({ text: JSON.stringify(parsed.value), usage: answer.usage });
    return { ...parsed, depth };
  }

  /** One vector for each text, or `undefined` when there is no embedder or the call could not be made. */
  async embed(texts: readonly string[]): Promise<number[][] | undefined> {
    const { models, mask, signal } = this.#options;
    const { embedder } = models;
    if (!embedder) return;
    const masked = texts.map(mask);
    const result = await this.#spend(countTokens(masked.join("\n")), 0, async () => {
      const { vectors, tokens } = await embedder.embed(masked, signal);
      return { vectors, usage: { inputTokens: tokens, outputTokens: 0, cachedTokens: 0 } };
    });
    if ("failure" in result) return;
    this.meter.count("embed", result.usage, 0);
    return result.vectors;
  }

  async #call(model: Model, request: ModelRequest, depth: number): Promise<ModelAnswer | Failure> {
    const answer = await this.#spend(request.inputTokens, request.maxOutputTokens, (maxOutputTokens) => {
      this.#options.onPrompt?.(request);
      return this.meter.time(request.purpose, () =>
        model.ask({ ...request, maxOutputTokens }, this.#options.signal),
      );
    });
    if ("failure" in answer) return answer;
    if (answer.ending === "unanswered")
      return this.#interrupt({ cause: "unanswered", message: "a request has no answer yet" });
    this.meter.count(request.purpose, answer.usage, depth, model.prices);
    return BAD_ENDINGS[answer.ending] ?? answer;
  }

  #spend<T extends { usage: TokenUsage }>(
    inputTokens: number,
    outputTokens: number,
    call: (outputTokens: number) => Promise<T>,
  ): Promise<T | Failure> {
    return this.#limit(async () => {
      if (this.#halted && this.interruption) return this.#interrupt(this.interruption);
      const { signal, stopReason } = this.#options;
      const stop = signal?.aborted ? messageOf(signal.reason) : await stopReason?.();
      if (stop) return this.#interrupt({ cause: "stopped", message: stop });
      const grant = await this.#budget.reserve(inputTokens, outputTokens);
      if ("refused" in grant)
        return this.#interrupt({ cause: "budget", message: grant.refused, retryAfterMs: grant.retryAfterMs });
      let spent = 0;
      try {
        const result = await call(grant.outputTokens);
        spent = result.usage.inputTokens + result.usage.outputTokens;
        return result;
      } catch (error) {
        return this.#interrupt(this.#interruptionBy(error));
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
