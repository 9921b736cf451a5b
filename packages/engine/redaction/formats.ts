import { matchAt, type SecretCategory, type SecretMatch } from "./category.ts";
import { isReference, readsAsWords } from "./randomness.ts";

interface Format {
  category: SecretCategory;
  /** The secret is the first group, which ends the match, or else the whole match. */
  pattern: RegExp;
  accepts?: (value: string) => boolean;
}

const isOpaque = (value: string) => /\d/.test(value) || !readsAsWords(value);

// No pattern can fail after an unbounded run, which keeps every scan linear.
const FORMATS: Format[] = [
  { category: "githubToken", pattern: /gh[pousr]_[A-Za-z0-9]{20}\w*|github_pat_\w{22}\w*/g },
  {
    category: "gitlabToken",
    pattern: /gl(?:pat|dt|rt|cbt|ptt|ft|imt|oas|soat|agent)-[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9})?/g,
  },
  { category: "anthropicKey", pattern: /sk-ant-[\w-]{20}[\w-]*/g },
  {
    category: "openaiKey",
    pattern: /sk-(?<![^\\][A-Za-z]sk-)(?!ant-)[\w-]{20}[\w-]*/g,
    accepts: (value) => /^sk-(?:proj-|svcacct-|admin-|[A-Za-z0-9]{20})/.test(value) || !readsAsWords(value),
  },
  { category: "googleApiKey", pattern: /AIza[\w-]{30}[\w-]*/g },
  { category: "awsAccessKey", pattern: /A(?:KI|SI|BI|CC)A(?<![A-Z0-9]{5})[A-Z0-9]{16}[A-Z0-9]*/g },
  {
    category: "webhookUrl",
    pattern:
      /https:\/\/(?:hooks\.slack\.com\/(?:services|workflows|triggers)|(?:\w{1,8}\.)?discord(?:app)?\.com\/api(?:\/v\d\d?)?\/webhooks)\/[\w/-]{16}[\w/-]*/g,
  },
  {
    // Only the password: the scheme and host are what a reviewer needs to see.
    category: "databaseUrl",
    pattern:
      /:\/\/[^\s:/@"'`<>]{0,100}:(?!\d+\/)([^\s/"'`<>]{1,200}|[^\s@"'`<>]{1,200})(?<!\/)(?=@(?!sha256)[\w[$%{])/g,
    accepts: (value) => !isReference(value),
  },
  {
    category: "bearerToken",
    pattern: /(?:[Bb]earer|BEARER)[ \t]{1,4}([\w.~+/-]{16}[\w.~+/-]*=*)/g,
    accepts: isOpaque,
  },
  {
    category: "bearerToken",
    pattern: /uthorization\W{1,6}(?:Basic|[Tt]oken) ([\w+/-]{16}[\w+/-]*=*)/g,
    accepts: isOpaque,
  },
  {
    category: "bearerToken",
    pattern: /eyJ(?<![\w-]eyJ)[\w-]{8,2000}\.eyJ[\w-]*(?:\.[\w-]*)?|xox[abeprs]-\d[\w-]{16}[\w-]*/g,
  },
  {
    category: "envAssignment",
    pattern: /<[Pp]assword>([^\s<>]{6,200})(?=<\/)/g,
    accepts: (value) => !isReference(value),
  },
  { category: "oauthSecret", pattern: /GOCSPX-[\w-]{20}[\w-]*|[sr]k_live_[A-Za-z0-9]{20}\w*/g },
];

/** Secrets that their own prefix or shape gives away. */
export function* formattedSecrets(text: string): Iterable<SecretMatch> {
  for (const { category, pattern, accepts } of FORMATS) {
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? match[0];
      if (accepts?.(value) === false) continue;
      yield matchAt(category, value, match.index + match[0].length - value.length);
    }
  }
}
