/** Most specific first: where two match the same text, the earlier one names the mask. */
export const SECRET_CATEGORIES = [
  "privateKey",
  "githubToken",
  "gitlabToken",
  "anthropicKey",
  "openaiKey",
  "googleApiKey",
  "awsAccessKey",
  "awsSecretKey",
  "webhookUrl",
  "databaseUrl",
  "bearerToken",
  "vendorToken",
  "oauthSecret",
  "envAssignment",
  "highEntropy",
] as const;
export type SecretCategory = (typeof SECRET_CATEGORIES)[number];

/** One secret in a text. */
export interface SecretMatch {
  category: SecretCategory;
  value: string;
  /** Offsets of what to mask, end excluded. No span crosses a line, so a private key has many. */
  spans: [start: number, end: number][];
  /** Its place alone says that it is a secret, whatever it looks like. */
  isBound?: boolean;
}

export function matchAt(category: SecretCategory, value: string, start: number): SecretMatch {
  return { category, value, spans: [[start, start + value.length]] };
}
