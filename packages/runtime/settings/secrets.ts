import type { Environment } from "./parse.ts";

export const SECRET_NAMES = [
  "GITHUB_WEBHOOK_SECRET",
  "GITHUB_WEBHOOK_SECRET_PREVIOUS",
  "GITHUB_PRIVATE_KEY",
  "GITHUB_TOKEN",
  "GITLAB_WEBHOOK_SECRET",
  "GITLAB_WEBHOOK_SECRET_PREVIOUS",
  "GITLAB_TOKEN",
  "GITLAB_READ_TOKEN",
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "AWS_BEARER_TOKEN_BEDROCK",
  "RIFFLE_EMBEDDING_API_KEY",
] as const;

/** A placeholder such as `x`, which a local model server accepts, would mask every line if it counted. */
const MIN_SECRET_LENGTH = 8;

export function secretValues(environment: Environment): string[] {
  return SECRET_NAMES.flatMap((name) => environment[name] ?? []).filter((v) => v.length >= MIN_SECRET_LENGTH);
}
