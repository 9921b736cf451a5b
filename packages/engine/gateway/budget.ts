import type { Allowance, Refusal } from "../ports/allowance.ts";
import { inputCost } from "../ports/model.ts";

export interface Grant {
  outputTokens: number;
  settle(tokens: number): Promise<void>;
}

/** With less room than this an answer would only be cut off. */
const SMALLEST_ANSWER = 1500;

/** A provider may have lost its cache, and then bills all input as a write. */
export function worstCase(inputTokens: number): number {
  return Math.ceil(
    inputCost({ inputTokens, cacheWriteTokens: inputTokens, cachedTokens: 0, outputTokens: 0 }),
  );
}

/** One run's billed tokens, within the longer-lived allowance. Calls reserve their worst case, so none can overdraw. */
export class Budget {
  readonly #limit: number;
  readonly #allowance: Allowance | undefined;
  readonly #inFlight = new Set<Promise<void>>();
  #committed = 0;
  #spent = 0;

  constructor(limit: number, allowance?: Allowance) {
    this.#limit = limit;
    this.#allowance = allowance;
  }

  get left(): number {
    return this.#limit - this.#spent;
  }

  /** Counts what this run spent before it was interrupted. */
  recall(tokens: number): void {
    this.#committed += tokens;
    this.#spent += tokens;
  }

  async reserve(inputTokens: number, wantedOutput: number): Promise<Grant | Refusal> {
    const room = () => this.#limit - this.#committed - inputTokens;
    // Calls in flight give most of their reservation back.
    while (room() < wantedOutput && this.#inFlight.size > 0) await Promise.race(this.#inFlight);
    const outputTokens = Math.min(wantedOutput, room());
    if (outputTokens < Math.min(wantedOutput, SMALLEST_ANSWER)) {
      return { refused: `the budget of ${this.#limit.toLocaleString("en")} tokens for one review is spent` };
    }

    const reserved = inputTokens + outputTokens;
    const release = this.#hold(reserved);
    const outer = await this.#allowance?.reserve(reserved).catch((error: unknown) => {
      release(0);
      throw error;
    });
    if (outer && "refused" in outer) {
      release(0);
      return outer;
    }
    return {
      outputTokens,
      async settle(tokens) {
        release(tokens);
        await outer?.settle(tokens);
      },
    };
  }

  #hold(reserved: number): (spent: number) => void {
    let wake = () => {};
    const settled = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#committed += reserved;
    this.#inFlight.add(settled);
    return (spent) => {
      this.#committed += spent - reserved;
      this.#spent += spent;
      this.#inFlight.delete(settled);
      wake();
    };
  }
}
