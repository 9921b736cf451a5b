import { assignedSecrets } from "./assignments.ts";
import type { SecretCategory, SecretMatch } from "./category.ts";
import { formattedSecrets } from "./formats.ts";
import { DEFAULT_ENTROPY_THRESHOLD, highEntropyTokens } from "./high-entropy.ts";
import { privateKeys } from "./private-keys.ts";

export interface ScanSettings {
  categories?: Partial<Record<SecretCategory, boolean>>;
  /** Compiled by the caller, so that masking a log needs no regular-expression engine. */
  allowlist?: readonly { test(token: string): boolean }[];
  entropyThreshold?: number;
}

/**
 * Every secret in the text, with no two spans overlapping. Detectors run from the most specific down and each
 * claims its characters, so a token that is allowed or switched off is not masked under a vaguer name instead.
 */
export function scan(text: string, settings: ScanSettings = {}): SecretMatch[] {
  const candidates = [
    ...privateKeys(text),
    ...formattedSecrets(text),
    ...assignedSecrets(text),
    ...highEntropyTokens(text, settings.entropyThreshold ?? DEFAULT_ENTROPY_THRESHOLD),
  ];
  if (candidates.length === 0) return [];
  const claimed = new Uint8Array(text.length);
  return candidates.filter(({ category, value, spans }) => {
    if (spans.some((span) => claimed.subarray(...span).includes(1))) return false;
    for (const span of spans) claimed.fill(1, ...span);
    return (
      settings.categories?.[category] !== false && !settings.allowlist?.some((entry) => entry.test(value))
    );
  });
}
