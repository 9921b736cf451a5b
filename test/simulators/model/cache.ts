import { createHash } from "node:crypto";
import type { Block, Prompt } from "./prompt.ts";
import type { Bill } from "./script.ts";

/**
 * `anthropic` also stands for Bedrock, and `openai` for GPT-5.6 onwards.
 * `automatic` is the free prefix cache of earlier OpenAI models and of local servers.
 */
export type CacheRules = "anthropic" | "openai" | "automatic";

const MINUTE = 60_000;
const LIFETIME = { anthropic: 5 * MINUTE, openai: 30 * MINUTE, automatic: 5 * MINUTE };
const LOOK_BACK = 20;

type Prefix = Block & { key: string; tokens: number };

/** The prefixes at which a request looks for an entry, and those at which it leaves one. */
function placesOf(prefixes: Prefix[], rules: CacheRules, isImplicit: boolean) {
  if (rules === "automatic") return { reads: prefixes, writes: prefixes };
  const marked = prefixes.filter(({ isBreakpoint }) => isBreakpoint);
  if (rules === "anthropic") {
    const reads = marked.flatMap((end) => prefixes.slice(0, prefixes.indexOf(end) + 1).slice(-LOOK_BACK));
    return { reads, writes: marked };
  }
  const endings = isImplicit ? prefixes.filter(({ endsMessage }) => endsMessage).slice(-LOOK_BACK) : [];
  return {
    reads: [...marked.slice(0, 2), ...marked.slice(-50), ...endings],
    writes: [...marked, ...endings.slice(-1)].slice(-4),
  };
}

export class PromptCache {
  /** A shorter prefix is not cached, and nothing says so. Models have from 512 to 4,096. */
  minimumTokens = 1024;
  now = Date.now;
  readonly #expiries = new Map<string, number>();

  constructor(readonly countTokens = (text: string) => Math.ceil(text.length / 3)) {}

  /** What a request writes can be read only after `begin`, which stands for the start of its response. */
  charge({ head, blocks, isImplicit }: Prompt, rules: CacheRules): { bill: Bill; begin(): void } {
    const hash = createHash("sha256").update(head);
    let total = 0;
    const prefixes = blocks.map((block, at): Prefix => {
      if (blocks[at - 1]?.endsMessage ?? true) hash.update(`\0${block.role}\0`);
      total += this.countTokens(block.text);
      return { ...block, key: hash.update(block.text).copy().digest("hex"), tokens: total };
    });
    const started = this.now();
    const { reads, writes } = placesOf(prefixes, rules, isImplicit);
    const hits = reads.filter(({ key }) => (this.#expiries.get(key) ?? 0) > started);
    const entries = writes.filter(({ tokens }) => tokens >= this.minimumTokens);
    const longest = (some: Prefix[]) => Math.max(0, ...some.map(({ tokens }) => tokens));

    const read = longest(hits);
    const written = rules === "automatic" ? 0 : Math.max(0, longest(entries) - read);
    const uncached = total - read - written;
    return {
      bill: { uncached, written, read, billed: uncached + written * 1.25 + read * 0.1 },
      begin: () => {
        for (const { key } of [...hits, ...entries]) this.#expiries.set(key, started + LIFETIME[rules]);
      },
    };
  }
}
