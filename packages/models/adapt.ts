import type { Problem } from "./problem.ts";
import { steersCache } from "./wire/openai-prompt.ts";
import type { Call, Feature } from "./wire/wire.ts";

/** How servers name each feature when they reject it. The narrower pattern comes first. */
const MENTIONS: [Feature, RegExp][] = [
  [
    "past-reasoning",
    /signature|thinking\W* blocks?|encrypted[_ ]content|reasoning[_ ]?content|type 'reasoning'|\bphase\b/i,
  ],
  [
    "cache-breakpoint",
    /prompt_cache_(options|breakpoint)|cache_control|cachePoint|prompt caching|content\b.*\bstring/i,
  ],
  ["cache-key", /prompt_cache_key/],
  ["temperature", /temperature/i],
  ["cap-name", /max_(completion_)?tokens/],
  ["reasoning", /reasoning|effort|thinking/i],
  ["stream-usage", /stream_options|include_usage/],
  ["stream", /\bstream(ing)?\b|InvokeModelWithResponseStream/i],
  ["schema", /response_?format|schema|text\.format|output_?(config|format)|structured output|grammar/i],
  ["json-mode", /response_?format|json[_ ](object|mode)|text\.format|mime type/i],
  // Older Claude models reject the whole object, and with it the effort.
  ["reasoning", /output_config/],
  ["store", /\bstore\b/],
  ["system-role", /\bsystem\b|developer instruction|roles must alternate/i],
];

const SMALLEST_ROOM = 1024;

/** The call without what the server objected to, if that can be told. Each result has less, so retries end. */
export function adapt(call: Call, { kind, fields, message }: Problem): Call | undefined {
  const maxTokens = kind === "overflow" || kind === "rejected" ? smallerCap(call, message) : undefined;
  if (maxTokens) return { ...call, maxTokens };
  if (kind !== "rejected" && kind !== "forbidden") return undefined;

  // A policy may allow Bedrock's plain action and not its streaming one, and a model with no cache denies access.
  const candidates = MENTIONS.filter(
    ([feature]) =>
      !call.without.has(feature) &&
      (kind === "rejected" || feature === "stream" || feature === "cache-breakpoint"),
  );
  const [feature] =
    candidates.find(([, pattern]) => pattern.test(fields)) ??
    candidates.find(([, pattern]) => pattern.test(message)) ??
    // Cache breakpoints were sent on a guess, so they are the suspect when a rejection names no field.
    (kind === "rejected" && !call.extensions && steersCache(call) ? (["cache-breakpoint"] as const) : []);
  return feature && { ...call, without: new Set([...call.without, feature]) };
}

/** A cap above the model's own limit, or above what the context has left, is an error that gives the limit. */
function smallerCap({ maxTokens, request }: Call, message: string): number | undefined {
  const window = /context (?:length|window|size)(?: is| of)?(?: only)? \(?(\d+)/.exec(message)?.[1];
  const limit = /max_?(?:completion_|output_)?tokens|maximum tokens/i.test(message)
    ? /(?:at most|\d > |or equal to|limit of|\[1, |<= )`? ?`?(\d+)/.exec(message)?.[1]
    : undefined;
  const numbers = (message.match(/\d+/g) ?? []).map(Number);
  // llama.cpp and others do not count the cap against the context, and then do not mention it.
  if (window && !numbers.includes(maxTokens)) return undefined;
  const room = window ? Number(window) - Math.ceil(request.inputTokens * 1.25) : Number(limit);
  return room >= SMALLEST_ROOM && room < maxTokens ? room : undefined;
}
