import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { secretsOfHeaders } from "@riffle/network/headers";
import type { Problem } from "./problem.ts";
import type { ModelSettings } from "./settings.ts";

/** The model that was called, and the settings that a person would have to fix. */
export interface Target {
  name: string;
  settings: { name: string; key: string; url: string };
  secrets: (string | undefined)[];
}

const OPENAI = { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL" };
const ACCESS = {
  openai: OPENAI,
  "openai-responses": OPENAI,
  anthropic: { key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL" },
  bedrock: { key: "the AWS credentials and their access to Bedrock", url: "RIFFLE_BEDROCK_REGION" },
};

export function targetOf({ provider, name, apiKey, headers = {} }: ModelSettings, setting: string): Target {
  return {
    name,
    settings: { name: setting, ...ACCESS[provider] },
    secrets: [apiKey, ...secretsOfHeaders(headers)],
  };
}

/** These messages reach logs and comments, so they carry neither a key nor the SDK's error as a cause. */
export function failureOf(problem: Problem, { name, settings, secrets }: Target): Error {
  let words = problem.message;
  for (const secret of secrets) if (secret) words = words.replaceAll(secret, "[key]");
  // Providers quote a key with its middle starred out, and AWS quotes signed headers on later lines.
  words = words
    .replace(/\n[\s\S]*/, "")
    .slice(0, 300)
    .replace(/\S*\*{3}\S*/g, "[key]");
  const said = `(${[problem.status, problem.kind === "key" ? "" : words].filter(Boolean).join(": ") || "none found"})`;

  const { retryAfterMs } = problem;
  switch (problem.kind) {
    case "throttle":
      return new RetryableError(`The provider is throttling ${name} ${said}`, { retryAfterMs });
    case "outage":
      return new RetryableError(`${name} did not answer ${said}. If that lasts, check ${settings.url}`, {
        retryAfterMs,
      });
    case "quota":
      return new PermanentError(
        `The quota for ${name} is used up ${said}. Add credit, or change ${settings.key}`,
      );
    case "key":
    case "forbidden":
      return new PermanentError(`No valid credentials for ${name} ${said}. Check ${settings.key}`);
    case "not-found":
    case "foreign":
      return new PermanentError(
        `${name} is not served at that endpoint ${said}. Check ${settings.name} and ${settings.url}`,
      );
    default:
      return new PermanentError(
        `The provider rejected a request to ${name} ${said}. Check ${settings.name} and RIFFLE_PROVIDER`,
      );
  }
}
