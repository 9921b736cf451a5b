import { fileType } from "../../change/file-type.ts";
import { Gateway, type GatewayOptions } from "../../gateway/gateway.ts";
import type { Cache } from "../../ports/cache.ts";
import type { Mask } from "../../redaction/redactor.ts";
import type { Snapshot } from "../index/snapshot.ts";
import { languageOf } from "../structure/languages.ts";
import { summariesOf } from "./summarize.ts";
import { type EmbeddedFile, quantize, readVectors, writeVectors } from "./vector-store.ts";

interface FillRequest extends Pick<GatewayOptions, "models" | "allowance" | "signal"> {
  mask: Mask;
  snapshot: Snapshot;
  cache: Cache;
  /** Summarized before the others, such as the files of the last change. */
  first?: readonly string[] | undefined;
  tokenBudget?: number | undefined;
}

const TOKENS_PER_FILL = 100_000;
const FILES_PER_FILL = 200;
const FILES_PER_ROUND = 10;
/** Every search loads all vectors: 30 MB at 1,536 dimensions. */
const MAX_PASSAGES = 20_000;

/** Summarizes and embeds some of the files that have no vectors yet. Each call continues where the last one stopped. */
export async function fillSummaries(
  request: FillRequest,
): Promise<{ summarized: number; remaining: number }> {
  const { snapshot, cache, models, tokenBudget = TOKENS_PER_FILL } = request;
  if (!models.embedder) return { summarized: 0, remaining: 0 };
  const { id } = models.embedder;
  const readCurrent = async () =>
    (await readVectors(cache, id)).filter(({ path, blob }) => snapshot.blobOf(path) === blob);
  const current = await readCurrent();
  const waiting = waitingFiles(request, current);

  const gateway = new Gateway({ ...request, tokenBudget });
  const added: EmbeddedFile[] = [];
  const hasRoom = () =>
    [...current, ...added].reduce((sum, { passages }) => sum + passages.length, 0) < MAX_PASSAGES;
  const queue = waiting.slice(0, FILES_PER_FILL);
  while (queue.length > 0 && !gateway.interruption && hasRoom()) {
    added.push(...(await embedFiles(request, gateway, queue.splice(0, FILES_PER_ROUND))));
  }
  if (added.length > 0) {
    // Read again, since another fill may have finished meanwhile.
    const byPath = new Map([...(await readCurrent()), ...added].map((file) => [file.path, file]));
    await writeVectors(cache, id, [...byPath.values()]);
  }
  return { summarized: added.length, remaining: waiting.length - added.length };
}

function waitingFiles({ snapshot, first = [] }: FillRequest, current: readonly EmbeddedFile[]): string[] {
  const done = new Set(current.map(({ path }) => path));
  return [...new Set([...first, ...snapshot.paths])].filter(
    (path) => !done.has(path) && snapshot.sizeOf(path) > 0 && fileType(path) === "source" && languageOf(path),
  );
}

async function embedFiles(
  { snapshot, cache, mask }: FillRequest,
  gateway: Gateway,
  paths: string[],
): Promise<EmbeddedFile[]> {
  const answers = await Promise.all(
    [...(await snapshot.read(paths))].map(async ([path, text]) => {
      const blob = snapshot.blobOf(path) ?? "";
      const summaries = await summariesOf({ path, id: blob, text: mask(text, path) }, cache, gateway);
      return summaries ? [{ path, blob, summaries }] : [];
    }),
  );
  const files = answers.flat();
  const texts = files.flatMap(({ summaries }) => summaries.map(({ text }) => text));
  const vectors = (texts.length > 0 ? await gateway.embed(texts) : [])?.values();
  if (!vectors) return [];
  return files.map(({ path, blob, summaries }) => ({
    path,
    blob,
    passages: summaries.map(({ startLine, endLine }) => ({
      startLine,
      endLine,
      vector: quantize(vectors.next().value ?? []),
    })),
  }));
}
