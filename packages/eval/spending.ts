import { PermanentError } from "@riffle/engine/errors";
import { costOf, type Model, type ModelRequest, type TokenUsage } from "@riffle/engine/ports/model";
import { NO_USAGE } from "@riffle/models/answer";

export interface Budget {
  amount: number;
  /** Otherwise in billed tokens. */
  inDollars: boolean;
  words: string;
}

/** What is charged for a request that goes into a batch, until its result says better. */
const USUAL_ANSWER = 2000;

/** One budget for the calls of many reviews and their judge. Each call reserves its worst case, so none overdraws. */
export class Spending {
  /** Why calls are being refused. */
  refusal: string | undefined;
  readonly #budget: Budget;
  readonly #inFlight = new Set<Promise<unknown>>();
  #committed = 0;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  limit(model: Model): Model {
    const { inDollars } = this.#budget;
    if (inDollars && !model.prices)
      throw new PermanentError(
        `A budget in dollars needs the prices of ${model.name}: set them, or give it in tokens`,
      );
    const cost = (usage: TokenUsage) => costOf(usage, inDollars ? model.prices : undefined);
    const ask = async (request: ModelRequest, signal?: AbortSignal) => {
      const { inputTokens, maxOutputTokens } = request;
      const worst = cost({
        ...NO_USAGE,
        inputTokens,
        cacheWriteTokens: inputTokens,
        outputTokens: maxOutputTokens,
      });
      const fits = () => this.#committed + worst <= this.#budget.amount;
      // Calls in flight give most of their reservation back.
      while (!fits() && this.#inFlight.size > 0) await Promise.race(this.#inFlight);
      if (!fits()) this.refusal = `the budget of ${this.#budget.words} does not cover another call`;
      if (this.refusal) throw new PermanentError(this.refusal);

      this.#committed += worst;
      const answer = model.ask(request, signal);
      const expected = { ...NO_USAGE, inputTokens, outputTokens: USUAL_ANSWER };
      const settled: Promise<unknown> = answer
        .then(
          ({ ending, usage }) => cost(ending === "unanswered" ? expected : usage),
          () => 0,
        )
        .then((spent) => {
          this.#committed += spent - worst;
          this.#inFlight.delete(settled);
        });
      this.#inFlight.add(settled);
      return answer;
    };
    return { id: model.id, name: model.name, prices: model.prices, ask };
  }
}
