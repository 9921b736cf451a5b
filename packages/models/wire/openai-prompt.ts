import { digest } from "@riffle/engine/text/digest";
import { paragraphs } from "@riffle/engine/text/lines";
import { conversationOf, type Message, type Part } from "./conversation.ts";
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

/** From GPT-5.6 on, each prompt is written to the cache at a surcharge unless the request says where to write. */
export const chargesForWrites = (model: string) => /gpt-(5\.([6-9]|\d\d)|[6-9])/.test(model);

export function steersCache({ extensions, paysForWrites, without }: Call): boolean {
  return (extensions || paysForWrites === true) && !without.has("cache-breakpoint");
}

export function messagesOf(
  call: Call,
  type: string,
  answerItems: (answer: Extract<Message, { role: "assistant" }>) => object[],
): object[] {
  const { system, messages } = conversationOf(call);
  // JSON mode is refused unless the prompt has the word.
  const needsWord = answerFormat(call)?.type === "json_object" && !/json/i.test(system.text);
  const instructions = { ...system, text: paragraphs(system.text, needsWord && "Answer in JSON.") };
  const contentOf = (parts: Part[]) =>
    steersCache(call) && parts.some(({ isBreakpoint }) => isBreakpoint)
      ? parts.map(({ text, isBreakpoint }, at) => ({
          type,
          text: at > 0 ? `\n\n${text}` : text,
          ...(isBreakpoint && { prompt_cache_breakpoint: { mode: "explicit" } }),
        }))
      : paragraphs(...parts.map(({ text }) => text));

  const isMerged = call.without.has("system-role");
  const rest = messages.flatMap((message, at) => {
    if (message.role === "assistant") return answerItems(message);
    const parts = isMerged && at === 0 ? [instructions, ...message.parts] : message.parts;
    return { role: "user", content: contentOf(parts) };
  });
  return isMerged ? rest : [{ role: "system", content: contentOf([instructions]) }, ...rest];
}

export function cacheFields(call: Call) {
  const { system, turns } = call.request;
  return {
    // Requests with the same key go to the same machine, and each machine has a cache of its own.
    ...unless(
      call,
      "cache-key",
      call.extensions && { prompt_cache_key: digest(system, turns[0]?.text).slice(0, 32) },
    ),
    ...(steersCache(call) && { prompt_cache_options: { mode: "explicit" } }),
  };
}
