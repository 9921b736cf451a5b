import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import { Stream } from "@anthropic-ai/sdk/streaming";
import type { ModelSettings } from "../settings.ts";
import { readBody } from "../wire/body.ts";
import { messagesBody, readMessage, readMessageEvents } from "../wire/messages.ts";
import type { Wire } from "../wire/wire.ts";
import { connect } from "./transport.ts";

/** Each option that is left out would be read from the environment. */
export function anthropicClient(
  url: string,
  apiKey: string | undefined,
  headers: ModelSettings["headers"],
): BaseAnthropic {
  return connect(
    { url, headers: { "x-api-key": apiKey ?? null, authorization: null, ...headers } },
    ({ baseURL, ...options }) =>
      new BaseAnthropic({
        ...options,
        baseURL: baseURL.replace(/\/v1$/, ""),
        apiKey: apiKey ?? "none",
        authToken: null,
      }),
  );
}

export function messagesWire(client: BaseAnthropic): Wire {
  return async (call, signal) => {
    const response = await client.post("/v1/messages", { body: messagesBody(call), signal }).asResponse();
    const { json, events } = await readBody(response, (body, controller) =>
      Stream.fromSSEResponse(body, controller, client),
    );
    return json ? readMessage(json) : readMessageEvents(events);
  };
}
