import { PermanentError } from "@riffle/engine/errors";
import type { Embedder } from "@riffle/engine/ports/model";
import pLimit from "p-limit";
import { OPENAI_URL } from "./clients/routes.ts";
import { failureOf, type Target, targetOf } from "./failure.ts";
import { withRetries } from "./retry.ts";
import type { ModelSettings } from "./settings.ts";

/** No token is shorter than a byte, so a text is within OpenAI's 8,192 tokens, and a batch within its 300,000. */
const MAX_TEXT_BYTES = 8000;
const MAX_BATCH_BYTES = 300_000;
/** Gemini's limit. OpenAI takes 2,048. */
const MAX_BATCH_TEXTS = 100;
const PARALLEL_REQUESTS = 4;

type Send = (
  texts: string[],
  signal?: AbortSignal,
) => Promise<{ vectors: number[][]; tokens: number | undefined }>;

export function createEmbedder(settings: ModelSettings, name: string): Embedder {
  const isBedrock = settings.provider === "bedrock" && !settings.embeddingBaseUrl;
  // The provider's key and headers never go to a separate embedding server.
  const apiKey = settings.embeddingApiKey ?? (settings.embeddingBaseUrl ? undefined : settings.apiKey);
  const headers = settings.embeddingHeaders ?? (settings.embeddingBaseUrl ? undefined : settings.headers);
  const target: Target = targetOf({ ...settings, name, apiKey, headers }, "RIFFLE_EMBEDDING_MODEL");
  if (settings.embeddingBaseUrl)
    target.settings = {
      ...target.settings,
      key: "RIFFLE_EMBEDDING_API_KEY",
      url: "RIFFLE_EMBEDDING_BASE_URL",
    };
  let connection: Promise<Send> | undefined;

  async function connect(): Promise<Send> {
    if (isBedrock) {
      const { runtimeClient, embedOnBedrock } = await import("./clients/bedrock.ts");
      const client = runtimeClient({ ...settings, apiKey, headers });
      return (texts, signal) => embedOnBedrock(client, name, texts.join(""), signal);
    }
    const { openaiClient, embedTexts } = await import("./clients/openai.ts");
    const client = openaiClient(settings.embeddingBaseUrl ?? settings.baseUrl ?? OPENAI_URL, apiKey, headers);
    return (texts, signal) => embedTexts(client, name, texts, signal);
  }

  async function embedBatch(texts: string[], signal: AbortSignal | undefined) {
    connection ??= connect();
    const send = await connection;
    const outcome = await withRetries(() => send(texts, signal), signal);
    if ("problem" in outcome) throw failureOf(outcome.problem, target);
    const { vectors, tokens } = outcome.value;
    if (vectors.length !== texts.length) {
      throw new PermanentError(
        `${name} gave ${vectors.length} vectors for ${texts.length} texts. Check RIFFLE_EMBEDDING_MODEL`,
      );
    }
    return {
      vectors,
      tokens: tokens || (await import("@riffle/engine/text/tokens")).countTokens(texts.join("\n")),
    };
  }

  return {
    id: JSON.stringify([isBedrock ? "bedrock" : "openai", name]),
    async embed(texts, signal) {
      const limit = pLimit(PARALLEL_REQUESTS);
      const batches = batchesOf(texts.map(acceptable), isBedrock ? 1 : MAX_BATCH_TEXTS);
      const results = await limit
        .map(batches, (batch) => embedBatch(batch, signal))
        .finally(limit.clearQueue);
      return {
        vectors: results.flatMap(({ vectors }) => vectors),
        tokens: results.reduce((sum, { tokens }) => sum + tokens, 0),
      };
    },
  };
}

/** An empty text is an error. */
function acceptable(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES));
  return text.slice(0, read) || " ";
}

function batchesOf(texts: string[], maxTexts: number): string[][] {
  const batches: string[][] = [];
  let bytes = 0;
  for (const text of texts) {
    const last = batches.at(-1);
    bytes += Buffer.byteLength(text);
    if (last && last.length < maxTexts && bytes <= MAX_BATCH_BYTES) last.push(text);
    else {
      batches.push([text]);
      bytes = Buffer.byteLength(text);
    }
  }
  return batches;
}
