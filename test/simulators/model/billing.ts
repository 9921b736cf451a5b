import type { ModelRequest } from "@riffle/engine/ports/model";
import { countTokens } from "@riffle/engine/text/tokens";
import { chatBody } from "@riffle/models/wire/chat";
import { messagesBody } from "@riffle/models/wire/messages";
import { type CacheRules, PromptCache } from "./cache.ts";
import { promptOf } from "./prompt.ts";
import type { Bill } from "./script.ts";

/** The model server's accounting with no server, for a model in memory: call the result with each request. */
export function startBilling(rules: CacheRules = "anthropic"): (request: ModelRequest) => Bill {
  const cache = new PromptCache(countTokens);
  cache.now = () => 0;
  return (request) => {
    const call = { model: "model", request, maxTokens: 1, extensions: true, without: new Set<never>() };
    const prompt =
      rules === "anthropic"
        ? promptOf({ ...call, protocol: "messages", body: messagesBody(call) })
        : promptOf({ ...call, protocol: "chat", body: chatBody(call) });
    const { bill, begin } = cache.charge(prompt, rules);
    begin();
    return bill;
  };
}

/** What one model would bill for these requests, each sent after the answer to the one before. */
export function billRequests(requests: readonly ModelRequest[], rules?: CacheRules): Bill[] {
  return requests.map(startBilling(rules));
}
