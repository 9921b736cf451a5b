import OpenAI from "openai";
import { bedrock } from "openai/providers/bedrock/aws";
import type { ModelSettings } from "../settings.ts";
import { TRANSPORT } from "./transport.ts";

/** Without a key, the client signs with the AWS credentials of the process: on Lambda, its role. */
export function bedrockOpenaiClient({ region, apiKey }: ModelSettings, baseURL: string): OpenAI {
  return new OpenAI({ ...TRANSPORT, provider: bedrock({ region, baseURL, apiKey: apiKey ?? null }) });
}
