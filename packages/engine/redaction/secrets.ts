import type { SecretCategory, SecretMatch } from "./category.ts";
import { hasEntropy, isSequence, readsAsWords } from "./randomness.ts";
import { type ScanSettings, scan } from "./scan.ts";
import { looksGenerated } from "./values.ts";

export interface FoundSecret {
  category: SecretCategory;
  line: number;
  /** Sure enough to tell the author that they committed a secret. Masking needs far less. */
  certain: boolean;
}

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|change[_-]?(?:me|it|this)|insecure|your[_-]|[_-]test|test[_-]|x{5}|0{8}|123456|\.{3}$/i;
const HASH = /^(?:\$\w{1,8}\$|\{S?SHA\d*\})/;
const SAID_TO_BE_FAKE = /example|dummy|fake|mock|placeholder/i;
const LOCAL_HOST = /^@(?:localhost|127\.|0\.0\.0\.0|\[::1\]|host\.docker|[\w-]+(?![\w.-]))/;
/** Keys that their vendors mean to be shipped to browsers, the Azure emulator's, and an unsigned JSON Web Token. */
const PUBLISHABLE = /^(?:phc_|pk[_.]|pub|sb_publishable_|Eby8vdM02xNO|eyJhbGciOiJub25l)/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const MIN_KEY_LENGTH = 60;

/** Nobody makes up ten characters of three kinds, with no word in them, for a password that guards nothing. */
function isGeneratedPassword(value: string): boolean {
  const hasEveryKind = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value));
  return (
    value.length >= 10 &&
    hasEveryKind &&
    !/[a-z]{5}|p[a4@][s5$]{2}|s[e3]cr[e3]t|[a4@]dm[i1]n|123/.test(value.replace(/P/, "p"))
  );
}

function isCertain({ category, value, isBound }: SecretMatch, before: string, after: string): boolean {
  if (category === "highEntropy" || SAID_TO_BE_FAKE.test(before)) return false;
  if (category === "privateKey") return value.length >= MIN_KEY_LENGTH && hasEntropy(value, 4);
  if (PLACEHOLDER.test(value) || isSequence(value) || !hasEntropy(value, 3)) return false;
  if (PLACEHOLDER.test(Buffer.from(value, "base64").toString("latin1"))) return false;
  if (category === "webhookUrl") return /\d/.test(value);
  if (category === "databaseUrl")
    return !LOCAL_HOST.test(after) && !/example|pass|secret/i.test(value + after);
  const knownOnlyByName =
    category === "envAssignment" || category === "bearerToken" || category === "oauthSecret";
  if (knownOnlyByName) {
    if (
      /test|public|alt=media/i.test(before) ||
      PUBLISHABLE.test(value) ||
      HASH.test(value) ||
      !looksGenerated(value)
    )
      return false;
    if (UUID.test(value) && !/key|token|client.?secret/i.test(before)) return false;
    if (isBound === undefined) return value.length >= 20;
    return isBound && (value.length >= 20 || isGeneratedPassword(value));
  }
  return category === "awsAccessKey" || !readsAsWords(value);
}

/** The secrets in a text, in order of their one-based line. */
export function findSecrets(text: string, settings?: ScanSettings, path?: string): FoundSecret[] {
  const placed = scan(text, settings, path)
    .flatMap((secret) => secret.spans.slice(0, 1).map(([start, end]) => ({ secret, start, end })))
    .sort((a, b) => a.start - b.start);
  let line = 1;
  let lineStart = 0;
  let nextBreak = text.indexOf("\n");
  return placed.map(({ secret, start, end }) => {
    for (; nextBreak !== -1 && nextBreak < start; nextBreak = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = nextBreak + 1;
    }
    const before = text.slice(Math.max(lineStart, start - 80), start);
    const after = /^\S*/.exec(text.slice(end, end + 80))?.[0] ?? "";
    return { category: secret.category, line, certain: isCertain(secret, before, after) };
  });
}

export function hasMask(text: string): boolean {
  return /<REDACTED:[A-Za-z]+>/.test(text);
}
