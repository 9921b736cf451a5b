import type { ModelSettings } from "../settings.ts";
import type { Wire } from "../wire/wire.ts";

export const OPENAI_URL = "https://api.openai.com/v1";

/** One protocol at one endpoint. */
export interface Route {
  endpoint: "provider" | "runtime" | "mantle";
  wire: Wire;
}

const at = (endpoint: Route["endpoint"], ...wires: Wire[]) => wires.map((wire) => ({ endpoint, wire }));

/** The ways by which a model may be reached, likeliest first. Only the provider's own SDK is loaded. */
export async function routesTo(settings: ModelSettings): Promise<Route[]> {
  const { provider, baseUrl, apiKey, headers } = settings;
  if (provider === "bedrock") return bedrockRoutes(settings);
  if (provider === "anthropic") {
    const { anthropicClient, messagesWire } = await import("./anthropic.ts");
    return at(
      "provider",
      messagesWire(anthropicClient(baseUrl ?? "https://api.anthropic.com", apiKey, headers)),
    );
  }
  const { openaiClient, postTo, chatWire, responsesWire } = await import("./openai.ts");
  const post = postTo(openaiClient(baseUrl ?? OPENAI_URL, apiKey, headers));
  return at("provider", provider === "openai" ? chatWire(post) : responsesWire(post));
}

/** Mantle serves no ARN, and no cross-Region id such as `us.meta.llama…`. */
const RUNTIME_ONLY = /^arn:|^(global|apac|us-gov|[a-z]{2})\.[a-z0-9]+\./;

/** A Bedrock id names its vendor, but only trying tells which endpoint and protocol serve the model. */
async function bedrockRoutes(settings: ModelSettings): Promise<Route[]> {
  const { name, baseUrl, region } = settings;
  const mantleUrl = baseUrl ?? `https://bedrock-mantle.${region}.api.aws`;
  const [{ runtimeClient, mantleClient, converseWire, postToRuntime }, { messagesWire }] = await Promise.all([
    import("./bedrock.ts"),
    import("./anthropic.ts"),
  ]);
  const client = runtimeClient(settings);
  if (name.includes("anthropic.")) {
    const runtime = at("runtime", messagesWire(client));
    return RUNTIME_ONLY.test(name)
      ? runtime
      : [...runtime, ...at("mantle", messagesWire(mantleClient(settings, mantleUrl)))];
  }

  const { postTo, chatWire, responsesWire } = await import("./openai.ts");
  const post = postToRuntime(client, "/openai/v1");
  const runtime = at("runtime", converseWire(client), chatWire(post), responsesWire(post));
  // The ARN of an application's profile or of provisioned throughput does not say whose model it is.
  if (/^arn:[^.]*$/.test(name)) return [...at("runtime", messagesWire(client)), ...runtime];
  if (RUNTIME_ONLY.test(name)) return runtime;

  const { bedrockOpenaiClient } = await import("./bedrock-openai.ts");
  const mantle = ["/openai/v1", "/v1"]
    .map((path) => postTo(bedrockOpenaiClient(settings, mantleUrl, path)))
    .flatMap((post) => at("mantle", chatWire(post), responsesWire(post)));
  return name.startsWith("amazon.") ? [...runtime, ...mantle] : [...mantle, ...runtime];
}
