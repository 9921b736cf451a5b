import * as z from "zod";
import { FENCE_RULE, fenced } from "../../gateway/fence.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Cache } from "../../ports/cache.ts";
import { readCached, writeCached } from "../../text/cached-json.ts";
import { clip, paragraphs } from "../../text/lines.ts";
import { parseSource } from "../structure/source.ts";

const MAX_CHARS = 24_000;
const MAX_FUNCTIONS = 12;
const MIN_FUNCTION_LINES = 4;
const MAX_SUMMARY_CHARS = 600;
/** What stands for the whole file among search results. */
const FILE_HEAD_LINES = 60;

const SYSTEM = `You summarize source code for a search index. Say what the code is for and what it does, in the words of its domain, in one or two sentences. ${FENCE_RULE}
Answer: {"file": "<summary of the file>", "functions": [{"id": <a listed function's number>, "summary": "<its summary>"}]}`;

const Answer = z.object({
  file: z.string(),
  functions: z.array(z.object({ id: z.int(), summary: z.string() })),
});
const Summaries = z.array(z.object({ startLine: z.int(), endLine: z.int(), text: z.string() }));
type Summaries = z.infer<typeof Summaries>;

interface Blob {
  path: string;
  id: string;
  /** Already masked: cutting a secret short first could hide it from the gateway. */
  text: string;
}

/** `undefined` when the model was out of reach or of budget. A file that it will not summarize has none. */
export async function summariesOf(
  blob: Blob,
  cache: Cache,
  gateway: Gateway,
): Promise<Summaries | undefined> {
  const key = `semantic/v1/summaries/${blob.id}`;
  const cached = await readCached(cache, key, Summaries);
  if (cached) return cached;
  const summaries = await summarize(blob, gateway);
  if (summaries) await writeCached(cache, key, summaries);
  return summaries;
}

async function summarize({ path, text }: Blob, gateway: Gateway): Promise<Summaries | undefined> {
  const { definitions, lines } = await parseSource(path, text);
  const functions = definitions
    .filter(
      ({ kind, scope, nameOffset }) => kind === "function" && scope !== "local" && nameOffset < MAX_CHARS,
    )
    .filter(({ startLine, endLine }) => endLine - startLine + 1 >= MIN_FUNCTION_LINES)
    .slice(0, MAX_FUNCTIONS);
  const listing = functions
    .map(({ name, owner }, id) => `${id}. ${owner ? `${owner}.` : ""}${name}`)
    .join("\n");
  const reply = await gateway.ask({
    purpose: "summarize",
    model: "verifier",
    system: SYSTEM,
    turns: [
      {
        role: "user",
        text: paragraphs(fenced("File", `${path}\n\n${clip(text, MAX_CHARS)}`), fenced("Functions", listing)),
      },
    ],
    schema: Answer,
    maxOutputTokens: 4000,
  });
  if ("failure" in reply) return reply.failure === "interrupted" ? undefined : [];

  const written = new Map(reply.value.functions.map(({ id, summary }) => [id, summary]));
  return [
    { startLine: 1, endLine: Math.min(lines.length, FILE_HEAD_LINES), text: reply.value.file },
    ...functions.map(({ startLine, endLine }, id) => ({ startLine, endLine, text: written.get(id) ?? "" })),
  ]
    .filter((summary) => summary.text.trim())
    .map((summary) => ({ ...summary, text: clip(summary.text, MAX_SUMMARY_CHARS) }));
}
