import type { Environment } from "./parse.ts";

export const WEBHOOK_SECRETS = [
  "GITHUB_WEBHOOK_SECRET",
  "GITHUB_WEBHOOK_SECRET_PREVIOUS",
  "GITLAB_WEBHOOK_SECRET",
  "GITLAB_WEBHOOK_SECRET_PREVIOUS",
] as const;

export const MODEL_SECRETS = [
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "AWS_BEARER_TOKEN_BEDROCK",
  "RIFFLE_EMBEDDING_API_KEY",
] as const;

export const SECRET_NAMES = [
  ...WEBHOOK_SECRETS,
  "GITHUB_PRIVATE_KEY",
  "GITHUB_TOKEN",
  "GITLAB_TOKEN",
  "GITLAB_READ_TOKEN",
  ...MODEL_SECRETS,
] as const;

/** A placeholder such as `x`, which a local model server accepts, would mask every line if it counted. */
const MIN_SECRET_LENGTH = 8;

export function secretValues(environment: Environment): string[] {
  return SECRET_NAMES.flatMap((name) => environment[name] ?? []).filter((v) => v.length >= MIN_SECRET_LENGTH);
}
