import { assignedSecrets } from "./assignments.ts";
import type { SecretCategory, SecretMatch } from "./category.ts";
import { formattedSecrets } from "./formats.ts";
import { DEFAULT_ENTROPY_THRESHOLD, highEntropyTokens, longTokens } from "./high-entropy.ts";
import { placedSecrets } from "./positions.ts";
import { privateKeys } from "./private-keys.ts";
import { vendorTokens } from "./vendors.ts";

export interface ScanSettings {
  categories?: Partial<Record<SecretCategory, boolean>>;
  /** Compiled by the caller, so that masking a log needs no regular-expression engine. */
  allowlist?: readonly { test(token: string): boolean }[];
  entropyThreshold?: number;
}

function unclaimed(claimed: Uint8Array, start: number, end: number): SecretMatch["spans"] {
  const spans: SecretMatch["spans"] = [];
  for (let at = start; at < end; at++) {
    const from = at;
    while (at < end && !claimed[at]) at++;
    if (at > from) spans.push([from, at]);
  }
  return spans;
}

/**
 * Every secret in the text, with no two spans overlapping. Detectors run from the most specific down and each
 * claims its characters, so a token that is allowed or switched off is not masked under a vaguer name instead.
 */
export function scan(text: string, settings: ScanSettings = {}, path?: string): SecretMatch[] {
  const tokens = longTokens(text);
  const candidates = [
    ...privateKeys(text),
    ...formattedSecrets(text, tokens),
    ...vendorTokens(text, tokens),
    ...assignedSecrets(text, path),
    ...placedSecrets(text),
    ...highEntropyTokens(text, tokens, settings.entropyThreshold ?? DEFAULT_ENTROPY_THRESHOLD),
  ];
  if (candidates.length === 0) return [];
  const claimed = new Uint8Array(text.length);
  return candidates.flatMap((secret) => {
    const { category, value } = secret;
    const spans = secret.spans.flatMap((span) => unclaimed(claimed, ...span));
    // What made a token look random may be the secret inside it.
    const isExplained = category === "highEntropy" && String(spans) !== String(secret.spans);
    if (spans.length === 0 || isExplained) return [];
    for (const span of spans) claimed.fill(1, ...span);
    const isAllowed =
      settings.categories?.[category] === false || settings.allowlist?.some((entry) => entry.test(value));
    return isAllowed ? [] : [{ ...secret, spans }];
  });
}
