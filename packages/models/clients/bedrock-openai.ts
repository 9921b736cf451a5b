import OpenAI from "openai";
import { bedrock } from "openai/providers/bedrock/aws";
import type { ModelSettings } from "../settings.ts";
import { awsCredentials } from "./aws-credentials.ts";
import { connect } from "./transport.ts";

export function bedrockOpenaiClient(
  { region, apiKey, headers }: ModelSettings,
  url: string,
  path: string,
): OpenAI {
  const access = apiKey ? { apiKey } : { credentialProvider: awsCredentials() };
  return connect(
    { url, path, headers },
    ({ baseURL, ...options }) =>
      new OpenAI({ ...options, provider: bedrock({ region, baseURL, ...access }) }),
  );
}
