import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type Model,
  type ModelAnswer,
  type ModelRequest,
  type Prices,
  Reasoning,
  TokenUsage,
  textsOf,
} from "@riffle/engine/ports/model";
import { digest } from "@riffle/engine/text/digest";
import { countTokens } from "@riffle/engine/text/tokens";
import { NO_USAGE } from "@riffle/models/answer";
import { batchLine, readBatchResult } from "@riffle/models/batch";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { parseAt, readJsonLines } from "./parse-at.ts";

const KeptAnswer = z.object({
  version: z.literal(1),
  text: z.string(),
  reasoning: Reasoning.optional(),
  ending: z.enum(["complete", "cut-off", "refused", "overflow"]),
  usage: TokenUsage,
});

const REQUEST_ID = /^[0-9a-f]{32}$/;

const idOf = (model: string, request: ModelRequest) =>
  digest(model, textsOf(request), request.schema).slice(0, 32);

/** Providers cache no shorter start than this. */
const LEAST_CACHED = 1024;

/** What a provider would report that caches up to each marked turn. */
function startCounting() {
  const written = new Set<string>();
  // A request cannot read what another, still under way when it began, goes on to write.
  return (model: string, request: ModelRequest) => {
    let start = digest(model, request.schema, request.system);
    const turns = request.turns.map((turn) => {
      start = digest(start, turn.text);
      return {
        text: turn.text,
        start,
        isMarked: turn.role === "user" && turn.cache,
        wasWritten: written.has(start),
      };
    });
    return (answer: string): TokenUsage => {
      let [tokens, read, marked] = [countTokens(request.system), 0, 0];
      for (const { text, start, isMarked, wasWritten } of turns) {
        tokens += countTokens(text);
        if (!isMarked || tokens < LEAST_CACHED) continue;
        written.add(start);
        [read, marked] = [wasWritten ? tokens : read, tokens];
      }
      return {
        inputTokens: tokens,
        cachedTokens: read,
        cacheWriteTokens: marked - read,
        outputTokens: countTokens(answer),
      };
    };
  };
}

/**
 * A batch's rounds are hours apart, so it is billed for the whole conversation in each. The models that the
 * returned function wraps report the same tokens, split as a live provider's cache would have them.
 */
export function billingAsLive(): (model: Model) => Model {
  const counting = startCounting();
  return (model) => ({
    ...model,
    async ask(request, signal) {
      const count = counting(model.name, request);
      const answer = await model.ask(request, signal);
      if (answer.ending === "unanswered") return answer;
      const { inputTokens, cachedTokens, cacheWriteTokens } = count("");
      const part = (tokens: number) => Math.floor((tokens * answer.usage.inputTokens) / inputTokens);
      const cache = { cachedTokens: part(cachedTokens), cacheWriteTokens: part(cacheWriteTokens) };
      return { ...answer, usage: { ...answer.usage, ...cache } };
    },
  });
}

/** Answers, kept by request hash. With Batch results it stands in for a model, and notes what it cannot answer. */
export class AnswerBook {
  readonly #folder: string;
  readonly #unanswered = new Map<string, { name: string; request: ModelRequest }>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  get unanswered(): number {
    return this.#unanswered.size;
  }

  /** A request that failed in the batch stays unanswered. Returns how many answers were kept. */
  async readResults(file: string): Promise<number> {
    const results = await readJsonLines(file, readBatchResult);
    const usable = results.filter(
      ({ customId, answer }) => REQUEST_ID.test(customId) && answer.ending !== "unanswered",
    );
    for (const { customId, answer } of usable) await this.#write(customId, answer);
    return usable.length;
  }

  /** A batch takes one model, so another's requests wait for the next round. Returns how many were written. */
  async writeRequests(file: string): Promise<number> {
    const waiting = [...this.#unanswered].sort(([a], [b]) => a.localeCompare(b));
    const batch = waiting.filter(([, { name }]) => name === waiting[0]?.[1].name);
    const lines = batch.map(([id, { name, request }]) => `${batchLine(id, name, request)}\n`);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, lines.join(""), { mode: 0o600 });
    return batch.length;
  }

  /** Answers only from the book. */
  model(name: string, prices?: Prices): Model {
    const counting = startCounting();
    const ask = async (request: ModelRequest): Promise<ModelAnswer> => {
      const [id, count] = [idOf(name, request), counting(name, request)];
      const answer = await this.#read(id);
      if (answer) return answer.usage.inputTokens > 0 ? answer : { ...answer, usage: count(answer.text) };
      this.#unanswered.set(id, { name, request });
      return { text: "", ending: "unanswered", usage: NO_USAGE };
    };
    return { id: `offline ${name}`, name, prices, ask };
  }

  /** Asks `model` what the book does not hold, and keeps the answer: an interrupted run pays nothing twice. */
  keeping(model: Model): Model {
    const ask = async (request: ModelRequest, signal?: AbortSignal) => {
      const id = idOf(model.id, request);
      const kept = await this.#read(id);
      if (kept) return kept;
      const answer = await model.ask(request, signal);
      await this.#write(id, answer);
      return answer;
    };
    return { id: model.id, name: model.name, prices: model.prices, ask };
  }

  async #read(id: string): Promise<ModelAnswer | undefined> {
    const path = this.#pathOf(id);
    const kept = existsSync(path) && (await readFile(path, "utf8"));
    return kept ? parseAt(path, () => KeptAnswer.parse(JSON.parse(kept))) : undefined;
  }

  async #write(id: string, answer: ModelAnswer): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.#pathOf(id), JSON.stringify({ version: 1, ...answer }), { fsync: false });
  }

  #pathOf(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}
