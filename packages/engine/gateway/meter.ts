import type { Usage } from "../artifact/artifact.ts";
import { costOf, type Model, type TokenUsage } from "../ports/model.ts";

/** Adds up calls, tokens, dollars and time, in all and by stage. */
export class Meter {
  readonly usage: Usage = {
    modelCalls: 0,
    inputTokens: 0,
    outputTokens: 0,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    sequentialCalls: 0,
    stages: [],
  };

  #isUnpriced = false;

  #stage(name: string): Usage["stages"][number] {
    const known = this.usage.stages.find(({ stage }) => stage === name);
    if (known) return known;
    const fresh = { stage: name, milliseconds: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
    this.usage.stages.push(fresh);
    return fresh;
  }

  /** Work that runs side by side in one stage is summed. */
  async time<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    const stage = this.#stage(name);
    const started = performance.now();
    try {
      return await work();
    } finally {
      stage.milliseconds += Math.round(performance.now() - started);
    }
  }

  /** `depth` is the call's place in its chain of calls that wait for one another. */
  count(stage: string, tokens: TokenUsage, depth: number, prices?: Model["prices"]): void {
    for (const total of [this.usage, this.#stage(stage)]) {
      total.modelCalls++;
      total.inputTokens += tokens.inputTokens;
      total.outputTokens += tokens.outputTokens;
    }
    this.usage.cachedTokens += tokens.cachedTokens;
    this.usage.cacheWriteTokens += tokens.cacheWriteTokens;
    this.usage.sequentialCalls = Math.max(this.usage.sequentialCalls, depth);
    // Embeddings have no prices. Without any other call's, the sum would pass for the whole cost.
    if (!prices && stage !== "embed") {
      this.#isUnpriced = true;
      delete this.usage.dollars;
    }
    if (!prices || this.#isUnpriced) return;
    this.usage.dollars = (this.usage.dollars ?? 0) + costOf(tokens, prices);
  }
}
