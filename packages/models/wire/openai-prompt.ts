import { createHash } from "node:crypto";
import { paragraphs } from "@riffle/engine/text/lines";
import { type Call, unless } from "./wire.ts";

// What Chat Completions and Responses have in common.

export function answerFormat({ request: { schema }, without }: Call) {
  if (!without.has("schema")) {
    return {
      type: "json_schema",
      name: schema.name,
      strict: true,
      schema: schema.json,
    } as const;
  }
  return without.has("json-mode") ? undefined : ({ type: "json_object" } as const);
}

function hasBreakpoint({ extensions, without, request }: Call): boolean {
  return extensions && request.shared !== "" && !without.has("cache-breakpoint");
}

export function messagesOf<Type extends string>(call: Call, type: Type) {
  const { system, shared, prompt } = call.request;
  // JSON mode is refused unless the prompt has the word.
  const needsWord = answerFormat(call)?.type === "json_object" && !/json/i.test(system);
  const instructions = paragraphs(system, needsWord ? "Answer in JSON." : "");
  const isMerged = call.without.has("system-role");
  const start = paragraphs(isMerged ? instructions : "", shared);
  const content = hasBreakpoint(call)
    ? [
        { type, text: start, prompt_cache_breakpoint: { mode: "explicit" as const } },
        { type, text: `\n\n${prompt}` },
      ]
    : paragraphs(start, prompt);
  const user = { role: "user" as const, content };
  return isMerged ? [user] : [{ role: "system" as const, content: instructions }, user];
}

/** Left to itself, the cache is written up to the end of each prompt, at a surcharge, and never read. */
export function cacheFields(call: Call) {
  const { system, shared } = call.request;
  if (!call.extensions) return undefined;
  return {
    ...unless(call, "cache-key", {
      prompt_cache_key: createHash("sha256").update(system).update(shared).digest("hex").slice(0, 32),
    }),
    ...unless(call, "cache-breakpoint", { prompt_cache_options: { mode: "explicit" as const } }),
  };
}
