/** What a value must look like to be masked. The less its place says, the more is asked of the value. */
export const Bar = {
  /** Any literal: `password = "sunshine"`. */
  any: 0,
  /** Not plain words: `auth = "hunter22"`. */
  mixed: 1,
  /** Like a password and nothing else: `checkPassword(user, "Kx82Qz7w")`. */
  generated: 2,
  /** Made by a machine, and as long as a key: `key = "9f86d081884c7d65"`. */
  long: 3,
} as const;

export interface SecretName {
  /** In lower case, joined by underscores. */
  words: string;
  bar: number;
  /** People choose passwords, so one may be a number or a phrase. */
  isPassword: boolean;
  /** A bare `token` may be a lexer's. */
  isVague?: boolean;
}

/** Part of every name that `secretName` accepts, with the rest of that name. */
export const NAME_PART =
  /(?:pass|pw|psw|psk|secret|token|key|cred|auth|salt|pepper|cookie|senha|mnemonic|_pat\b|_pin\b)[\w.-]{0,60}/gi;

const PASSWORD =
  /pass_?(?:word|wd|wort|phrase|code)|pwd|pswd?|(?<![a-z])(?:psk|senha|mnemonic)|(?<=^|_|bind|root|db|admin)pw|(?<!by|com|sur|tres|sub|(?:low|high|band|render|compute|copy|first|second|single|multi|one|two|must|should|assert|test|next|last)_?)pass|masterauth/;
const KEY =
  /secret(?:_?key)?|oauth2_bearer|(?:api|access|private|priv|preshared|fernet|t?otp|sign(?:ing)?|encrypt(?:ion)?|crypto|cipher|auth|account|master|app|application|admin|client|consumer|licen[cs]e|subscription|service|shared|hmac|jwt|aes|webhook|deploy|write|role)_?key|(?:api|access|auth|refresh|bearer|bot|session|security|private|personal|admin|app|service|secret|deploy|webhook|vault|github|gitlab|gh|npm|slack|jwt)_?token/;
const MAYBE = /token|(?<![a-z])(?:cred(?:ential)?|o?auth|authorization|salt|pepper|cookie)|(?<=_)(?:pat|pin)/;

const lastWord = (kind: RegExp) => new RegExp(`^.*(?:${kind.source})(s?)(?![a-z])(.*)`);
const KINDS = [
  { pattern: lastWord(PASSWORD), bar: Bar.any, isPassword: true },
  { pattern: lastWord(KEY), bar: Bar.any, isPassword: false },
  { pattern: lastWord(MAYBE), bar: Bar.mixed, isPassword: false },
  { pattern: lastWord(/key/), bar: Bar.long, isPassword: false },
];

/** `PASSWORD_PROD` is a password. */
const SAME_THING =
  /^(?:_?(?:\d+|base|prod|production|stag(?:e|ing)|dev|live|test|local|value|val|str|string|plain|plaintext|raw|default|b64|hex|bytes|old|new|admin|root|db|confirm|confirmation|config|controller|stdin|(?:input|field|encoder)_(?:fill|send_keys|set_text|encode)|for_\w+))*$/;
/** `PASSWORD_FILE` is not. */
const ABOUT_IT =
  /_(?:url|uri|endpoint|file|filename|path|dir|name|field|label|hint|title|message|msg|error|prompt|placeholder|description|length|len|size|count|limit|type|kind|id|ref|arn|env|var|header|param|prefix|suffix|pattern|regex|regexp|format|policy|mode|method|algorithm|alg|encoder|encryption|provider|class|ttl|expiry|timeout|version|chars|characters|alphabet|sha\d*|fingerprint|address)s?$/;
const NO_SECRET =
  /(?:public|pub|publishable|site|cache|idempotency|partition|sort|primary|foreign|host|gpg)_?key(?:_token)?$|(?:^|_)(?:[be]os|pad|unk|sep|cls|mask|stop|page|next|continuation|cancellation|special)_token|^(?:is|has|use|show|hide|forgot|allow|enable|no|ask|invalid|missing|existing)_/;
/** `DEPLOY_TOKEN` is a setting, where `token` may be a lexer's. */
const SETTING = /^TOKEN$|^[A-Z][A-Z\d_]*_(?:TOKEN|CREDENTIALS?|SALT|PEPPER)$/;

function classify(name: string): SecretName | undefined {
  const words = name
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, "$1$2_")
    .replace(/[\W_]+/g, "_")
    .replace(/^_|_$/g, "")
    .toLowerCase();
  if (NO_SECRET.test(words) || ABOUT_IT.test(words)) return undefined;
  const member = name.slice(name.lastIndexOf(".") + 1);
  let best: SecretName | undefined;
  for (const { pattern, isPassword, ...kind } of KINDS) {
    const [, plural, rest] = pattern.exec(words) ?? [];
    if (rest === undefined) continue;
    let bar: number = kind.bar;
    if (SETTING.test(member)) bar = Bar.any;
    else if (plural || !SAME_THING.test(rest)) bar = Math.min(bar + 1, Bar.long);
    else if (/^_*token$/i.test(member)) return { words, bar: Bar.any, isPassword, isVague: true };
    else if (bar === Bar.long && /^[A-Z\d_]+_KEY$/.test(name)) bar = Bar.generated;
    if (!best || bar < best.bar) best = { words, bar, isPassword };
  }
  return best;
}

const known = new Map<string, SecretName | null>();
const MAX_KNOWN = 10_000;

/** What an identifier, key or option says about the value that it is given. */
export function secretName(name: string): SecretName | undefined {
  let secret = known.get(name);
  if (secret === undefined) {
    if (known.size >= MAX_KNOWN) known.clear();
    // A slice would keep the whole file that it was cut from in memory.
    const copy = Buffer.from(name).toString();
    secret = classify(copy) ?? null;
    known.set(copy, secret);
  }
  return secret ?? undefined;
}
