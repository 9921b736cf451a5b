import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type Model,
  type ModelAnswer,
  type ModelRequest,
  TokenUsage,
  textsOf,
} from "@riffle/engine/ports/model";
import { digest } from "@riffle/engine/text/digest";
import { countTokens } from "@riffle/engine/text/tokens";
import { NO_USAGE } from "@riffle/models/answer";
import { batchLine, readBatchResult } from "@riffle/models/batch";
import * as z from "zod";
import { readJsonLines } from "./json-lines.ts";
import { parseAt } from "./parse-at.ts";

const KeptAnswer = z.object({
  version: z.literal(1),
  text: z.string(),
  ending: z.enum(["complete", "cut-off", "refused", "overflow"]),
  usage: TokenUsage,
});

const REQUEST_ID = /^[0-9a-f]{32}$/;

/** Stands in for a model: it answers from Batch results, kept by request hash, and notes what it cannot answer. */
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
    await mkdir(this.#folder, { recursive: true });
    const results = await readJsonLines(file, readBatchResult);
    const usable = results.filter(
      ({ customId, answer }) => REQUEST_ID.test(customId) && answer.ending !== "unanswered",
    );
    for (const { customId, answer } of usable)
      await writeFile(this.#pathOf(customId), JSON.stringify({ version: 1, ...answer }));
    return usable.length;
  }

  /** A batch takes one model, so another's requests wait for the next round. Returns how many were written. */
  async writeRequests(file: string): Promise<number> {
    const waiting = [...this.#unanswered].sort(([a], [b]) => a.localeCompare(b));
    const batch = waiting.filter(([, { name }]) => name === waiting[0]?.[1].name);
    await writeFile(
      file,
      batch.map(([id, { name, request }]) => `${batchLine(id, name, request)}\n`).join(""),
    );
    return batch.length;
  }

  model(name: string): Model {
    return { id: `offline ${name}`, name, ask: (request) => this.#answer(name, request) };
  }

  async #answer(name: string, request: ModelRequest): Promise<ModelAnswer> {
    const id = digest(name, textsOf(request), request.schema).slice(0, 32);
    const path = this.#pathOf(id);
    const kept = existsSync(path) && (await readFile(path, "utf8"));
    if (!kept) {
      this.#unanswered.set(id, { name, request });
      return { text: "", ending: "unanswered", usage: NO_USAGE };
    }
    const answer = parseAt(path, () => KeptAnswer.parse(JSON.parse(kept)));
    const counted = { ...NO_USAGE, inputTokens: request.inputTokens, outputTokens: countTokens(answer.text) };
    return answer.usage.inputTokens > 0 ? answer : { ...answer, usage: counted };
  }

  #pathOf(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}
