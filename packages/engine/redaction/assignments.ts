import { matchAt, type SecretCategory, type SecretMatch } from "./category.ts";
import { isReference, readsAsWords } from "./randomness.ts";

const ASSIGNMENT =
  /(?:secret|token|pass(?:word|wd|phrase)?|pwd|key|credentials?)(?:_(?:base|prod|production|staging|live|value|\d))?(?:\\?["'])?\]?(?:: ?&?(?:str|string))?([ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40})(?=[^\s=:>])/gi;
const VALUE = /(\\?["'`])([^"'`\\\r\n]{6,1000})(?=\\?["'`])|[^\s"'`,;&<>\\]{6,100}/y;
/** An unquoted value is judged by its start, and masked to its end. */
const REST = /[^\s"'`,;&<>\\]*/y;

const PASSWORD_NAME = /pass(?:word|wd|phrase)$|pwd$|[_.-]pass$/i;
const SECRET_NAME =
  /(?:secret|token|credentials?|(?:api|access|secret|private|signing|encryption|auth|account|master)[_.-]?key)$/i;

interface Assignment {
  name: string;
  value: string;
  /** `shell` is `NAME=value`; `bare` is any other unquoted value, which in most languages is code. */
  form: "quoted" | "shell" | "bare";
}

function isCode({ value, form }: Assignment): boolean {
  // A value that ends a comment and goes on with code would hide that code behind its mask.
  if (/(?:\*\/|-->).*[(=]/.test(value)) return true;
  if (form === "quoted") return /^\s|\s$|^[,;:)}\]]|^--[a-z-]+=?$/.test(value);
  return /^[$!*&@-]|[([{]|::|^[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)+[!?)}\]]*$/.test(value);
}

function holdsSecret(assignment: Assignment): boolean {
  const { name, value, form } = assignment;
  if (isReference(value) || isCode(assignment) || value.includes("<REDACTED:")) return false;
  if (/^(?:[a-z]+:\/\/|[.~]{0,2}\/[\w.-]+\/[a-z])|^[A-Z]+(?:_[A-Z0-9]+)+$/.test(value)) return false;
  const mixed = /\d/.test(value) && /[a-z]/i.test(value);
  const random = value.length >= 16 && !/\s/.test(value) && /[a-z]/i.test(value) && !readsAsWords(value);
  if (PASSWORD_NAME.test(name)) {
    const namesItself = /^[a-z_. -]*(?:pass|pwd|secret)[a-z_. -]*$/i.test(value);
    if (form === "bare") return random || (mixed && !/^[a-z_]*(?:pass|pwd)[a-z_]*\d\W*$/i.test(value));
    return form === "shell" || (!namesItself && /^[!-~]+$/.test(value));
  }
  if (SECRET_NAME.test(name)) {
    if (form === "shell") return value.length >= 8 && !/^\d+$/.test(value);
    if (form === "bare") return random && mixed;
    return random || (mixed && value.length >= 8 && !/\s/.test(value));
  }
  return /^[A-Z0-9_]+_KEY$/.test(name) && random && mixed;
}

function categoryOf({ name, value }: Assignment): SecretCategory {
  const aws = /secret_?access_?key$|aws.*secret|aws.*key$/i.test(name) && /^[\w+/=]{40}$/.test(value);
  if (aws) return "awsSecretKey";
  return /(?:client|consumer|oauth|app)[_.-]?secret$/i.test(name) ? "oauthSecret" : "envAssignment";
}

function nameAround(text: string, at: number, keyword: string): string {
  let start = at;
  while (start > 0 && at - start < 60 && /[\w.-]/.test(text.charAt(start - 1))) start--;
  return text.slice(start, at).replace(/^[.-]+/, "") + keyword.replace(/[\W_].*/, "");
}

/** Literal values given to a name such as `password` or `API_KEY`. */
export function* assignedSecrets(text: string): Iterable<SecretMatch> {
  let maskedUpTo = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    if (match.index < maskedUpTo) continue;
    VALUE.lastIndex = match.index + match[0].length;
    const found = VALUE.exec(text);
    if (!found) continue;
    const name = nameAround(text, match.index, match[0]);
    const shell = match[1] === "=" && name === name.toUpperCase();
    const value = found[2] ?? found[0];
    const assignment: Assignment = { name, value, form: found[1] ? "quoted" : shell ? "shell" : "bare" };
    if (!holdsSecret(assignment)) continue;
    const start = found.index + (found[1]?.length ?? 0);
    REST.lastIndex = start + value.length;
    maskedUpTo = REST.test(text) ? REST.lastIndex : start + value.length;
    yield matchAt(categoryOf(assignment), text.slice(start, maskedUpTo), start);
  }
}
