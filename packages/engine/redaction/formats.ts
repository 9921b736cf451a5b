import { matchAt, type SecretCategory, type SecretMatch } from "./category.ts";
import type { Token } from "./high-entropy.ts";
import { readsAsWords } from "./randomness.ts";
import { isReference, looksGenerated } from "./values.ts";

interface Format {
  category: SecretCategory;
  /** The secret is the first group, which ends the match, or else the whole match. */
  pattern: RegExp;
  accepts?: (value: string) => boolean;
  /** A match lies inside one long token, so a text with no such token need not be searched. */
  isToken?: true;
  /** The same for a match of several tokens, one of which holds this. */
  part?: RegExp;
  /** Every match holds this, which is found faster than the pattern. */
  mark?: string;
}

const isOpaque = (value: string) => /\d/.test(value) || !readsAsWords(value);

// No pattern can fail after an unbounded run, which keeps every scan linear.
const FORMATS: Format[] = [
  {
    category: "githubToken",
    isToken: true,
    pattern: /gh(?:s_\d{1,20}_[\w-]{12}[\w.-]*|[pousr]_[A-Za-z0-9]{20}\w*)|github_pat_\w{22}\w*/g,
  },
  {
    category: "gitlabToken",
    isToken: true,
    pattern: /gl(?:pat|dt|rt|cbt|ptt|ft|ffct|imt|oas|soat|agent)-[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9})?/g,
  },
  { category: "anthropicKey", isToken: true, pattern: /sk-ant-[\w-]{20}[\w-]*/g },
  {
    category: "openaiKey",
    isToken: true,
    pattern: /sk-(?<![^\\][A-Za-z]sk-)(?!ant-)[\w-]{20}[\w-]*/g,
    accepts: (value) => /^sk-(?:proj-|svcacct-|admin-|[A-Za-z0-9]{20})/.test(value) || !readsAsWords(value),
  },
  { category: "googleApiKey", isToken: true, pattern: /AIza[\w-]{30}[\w-]*/g },
  {
    category: "awsAccessKey",
    isToken: true,
    pattern: /A(?:KI|SI|BI|CC)A(?<![A-Z0-9]{5})[A-Z0-9]{16}[A-Z0-9]*/g,
  },
  {
    category: "webhookUrl",
    part: /com\//,
    pattern:
      /https:\/\/(?:hooks\.slack\.com\/(?:services|workflows|triggers)|(?:\w{1,8}\.)?discord(?:app)?\.com\/api(?:\/v\d\d?)?\/webhooks)\/[\w/-]{16}[\w/-]*/g,
  },
  {
    // Only the password: the scheme and host are what a reviewer needs to see.
    category: "databaseUrl",
    mark: "://",
    pattern:
      /:\/\/[^\s:/@"'`<>]{0,100}:(?!\d+\/)([^\s/"'`<>]{1,200}|[^\s@"'`<>]{1,200})(?<!\/)(?=@(?!sha256)[\w[$%{])/g,
    accepts: (value) => !isReference(value) && !value.startsWith("/"),
  },
  { category: "highEntropy", mark: "://", pattern: /:\/\/(\w{12,200})(?=@\w)/g, accepts: looksGenerated },
  {
    category: "bearerToken",
    pattern:
      /(?:uthorization|UTHORIZATION)[\\"'\] ]{0,3}[:=,]\W{0,6}(?:[Bb]earer|Basic|[Tt]oken|Bot|Api-?[kK]ey|SSWS) ([^\s"'`\\,;<]{8}[^\s"'`\\,;<]*)/g,
    accepts: (value) =>
      !isReference(value) && !/^[a-z_-]*(?:token|key|credentials|header|auth)[a-z_-]*\W*$/i.test(value),
  },
  {
    category: "bearerToken",
    pattern: /(?:[Bb]earer|BEARER)[ \t]{1,4}(\w[\w.~+/-]{7}[\w.~+/-]*=*)/g,
    accepts: isOpaque,
  },
  {
    category: "bearerToken",
    part: /eyJ/,
    pattern: /eyJ(?<![\w-]eyJ)[\w-]{8,2000}\.eyJ[\w-]*(?:\.[\w-]*)?/g,
  },
  { category: "bearerToken", isToken: true, pattern: /xox[abeprs]-\d[\w-]{16}[\w-]*/g },
  {
    category: "oauthSecret",
    isToken: true,
    pattern: /GOCSPX-[\w-]{20}[\w-]*|[sr]k_live_[A-Za-z0-9]{20}\w*/g,
  },
];

/** Secrets that their own prefix or shape gives away. */
export function* formattedSecrets(text: string, tokens: Token[]): Iterable<SecretMatch> {
  const allTokens = tokens.map(({ token }) => token).join(" ");
  for (const { category, pattern, accepts, isToken, part, mark = "" } of FORMATS) {
    if (!text.includes(mark)) continue;
    const needed = isToken ? pattern : part;
    // `matchAll` copies its pattern, which costs more than searching a short text.
    if ((needed ? allTokens.search(needed) : text.search(pattern)) < 0) continue;
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? match[0];
      if (accepts?.(value) === false) continue;
      yield matchAt(category, value, match.index + match[0].length - value.length);
    }
  }
}
