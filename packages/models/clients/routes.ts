import type { ModelSettings } from "../settings.ts";
import type { Wire } from "../wire/wire.ts";

export const OPENAI_URL = "https://api.openai.com/v1";

/** The ways by which a model may be reached, likeliest first. Only the provider's own SDK is loaded. */
export async function routesTo(settings: ModelSettings): Promise<Wire[]> {
  const { provider, baseUrl, apiKey } = settings;
  if (provider === "bedrock") return bedrockRoutes(settings);
  if (provider === "anthropic") {
    const { anthropicClient, messagesWire } = await import("./anthropic.ts");
    return [messagesWire(anthropicClient(baseUrl ?? "https://api.anthropic.com", apiKey))];
  }
  const { openaiClient, chatWire, responsesWire } = await import("./openai.ts");
  const client = openaiClient(baseUrl ?? OPENAI_URL, apiKey);
  return [provider === "openai" ? chatWire(client) : responsesWire(client)];
}

/** A Bedrock id names its vendor, but only trying tells which endpoint and protocol serve the model. */
async function bedrockRoutes(settings: ModelSettings): Promise<Wire[]> {
  const mantle = settings.baseUrl?.replace(/\/$/, "") ?? `https://bedrock-mantle.${settings.region}.api.aws`;
  if (/anthropic\.|^arn:/.test(settings.name)) {
    const [{ runtimeClient, mantleClient }, { messagesWire }] = await Promise.all([
      import("./bedrock-anthropic.ts"),
      import("./anthropic.ts"),
    ]);
    return [runtimeClient(settings), mantleClient(settings, `${mantle}/anthropic`)].map(messagesWire);
  }
  const [{ bedrockOpenaiClient }, { chatWire, responsesWire }] = await Promise.all([
    import("./bedrock-openai.ts"),
    import("./openai.ts"),
  ]);
  return ["/openai/v1", "/v1"]
    .map((path) => bedrockOpenaiClient(settings, mantle + path))
    .flatMap((client) => [chatWire(client), responsesWire(client)]);
}
