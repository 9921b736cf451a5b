import { Bar, type SecretName } from "./names.ts";
import { readsAsWords } from "./randomness.ts";

/** "Password" and its kin, as a label, a message or a variable would have them. */
export const SECRET_WORD =
  /pass|pwd|secret|token|key|credential|auth|kennwort|contras[ei][ñn]|kodeord|pasvorto|pasahitz|senha|wachtwoord|has[łl]o|heslo|l[öø]senord|adgangskode|salasana|jelszó|[şs]ifre|parol|sandi|mật khẩu|парол|κωδικ|лозинка|geslo|lozinka|slaptažod|salasõna/i;

const INTERPOLATION =
  /\$\{[\w{!#][^}]*\}|[#{]\{.*\}|\{%|<%|<\?|^\$[({]|\$\([A-Za-z_][\w./-]{2}[^)]*\)|\\\(\w|\{(?!noop)(?:\d|[a-z_][a-z_.]{2}[\w.]*)\}|%\(\w+\)s|\$[A-Z_]{4}[A-Z\d_]*\b/;
const BLANK =
  /^(?:\{.*\}|[[<(](?!\S*\d\S*\d).*[\]>)]|%\w+%|@\w+@|__\w+__|<.*%.*>|[a-z]{1,5}[_-]|%r\{.*|(?:0x)?%[\d.*]*[a-zA-Z]{1,3}(?:\\n)?|:[a-z]\w*[a-z_]|[*x.•#_ -]+|(?:your|insert|enter)[a-z_ -]+|[a-z_-]{0,12}(?:\.\.\.|…|x{4,}|\*{3,})|\$\d|\$env:\w+)$/i;
const VARIABLE = /^\$[A-Za-z_][\w.>-]*$/;

/** A variable, template or blank that stands where a secret would. */
export function isReference(value: string): boolean {
  if (INTERPOLATION.test(value) || BLANK.test(value)) return true;
  // `$dbPass` is a variable, and `$dm1nKx82Qz` a password.
  if (!VARIABLE.test(value) || /\d./.test(value)) return false;
  return value.length < 8 || /[_.>]|pw$/i.test(value) || SECRET_WORD.test(value);
}

/** Words of type systems, schemas and switches. */
export const KEYWORD =
  /^(?:null|nil|none|undefined|true|false|yes|off|empty|string|str|text|bytes?|char|number|bool(?:ean)?|object|array|any|unknown|never|void|function|hex|required|optional|nullable|hashed|encrypted|hidden|redacted|enabled|disabled|default|inherit|include|omit|same-origin|read|write|bearer|basic|u?int\d*|[uif]\d\d?|float\d*|bytes\d+|base64|utf-?8|sha-?\d+|pbkdf2\w{0,12}|argon2i?d?|[bs]crypt|varchar\d?|identifier|punctuation|delimiter|operator|variable|whitespace|constant|attribute)(?:\|.*|,)?$/i;

/** A reviewer should see that `password == "admin123"` lets anybody in. */
export const GUESSABLE = /^(?:admin|password|root|test|guest)\d*$/i;

/** Where a secret is kept, and rules for one: a URL, a path, a variable's name, a pattern. */
const POINTER =
  /^(?:[a-z][a-z\d+]*:\/\/|arn:|(?:env|file|vault):|\/[A-Za-z.][a-z\d_.-]+\/|[.~]{1,2}\/|[A-Z]:\\|--[a-z-]+=?$|\^.*\$$|\/.*\/[gimu]*$|ENC[[(])|^v?\d+(?:\.\d+)+$|^[\w./-]+\.(?:json|ya?ml|pem|key|crt|txt|p12|jks|html?|[jt]sx?|py|php)$/;
const CONSTANT = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;
/** A value that ends a comment, or a command, and goes on with code would hide that code behind its mask. */
const HIDES_CODE = /(?:\*\/|-->).*[(=]|\s(?:[|&;<>=+]|-\w)|;\s|\w\(.*\s|\s.*\w\(/;

/** Labels in other languages: `API-Schlüssel`, `Zugangstoken`, `รหัสผ่าน`. */
const TRANSLATED =
  /^(?:\p{Lu}\p{L}+-)?API-\D+$|^\p{Lu}[\p{L}-]+(?:token|[gG]eheim(?:nis)?|hemm?e?lig?hei?[dt])$|^(?:API|OAuth)?[\p{Lo}\p{M}\p{Lm}]{2}\D*$/u;

const FIELD = /^(?:pass(?:word|wd|phrase)?|pwd|(?:api[_-]?)?(?:token|key)|o?auth|credential)s?$/i;

const letters = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, "");

/** `ACCESS_TOKEN = "access_token"`, `password: "auth.password.hint"`, `password: "Passwort"` */
function restatesName(value: string, { words }: SecretName): boolean {
  if (/\s/.test(value)) return SECRET_WORD.test(value) && !/\d$/.test(value);
  if (/\d\d|[!@$%^&*]./.test(value)) return false;
  if (TRANSLATED.test(value)) return true;
  const [said, name] = [letters(value), letters(words)];
  if (
    said.length >= 3 &&
    ((name.includes(said) && SECRET_WORD.test(said)) ||
      name === said ||
      (said.endsWith(name) && /^x-|^[#:@_]/i.test(value)))
  )
    return true;
  const word = SECRET_WORD.exec(value)?.[0];
  if (!word) return false;
  // `mypass` is a password, where `Passwort` is a label.
  if (/^[a-z][\w-]*$/.test(value) && !value.startsWith("x-")) return FIELD.test(value);
  const isKey = /^[a-z_][\w-]*(?:[.:/][a-z_][\w-]*)+$|^x-[a-z-]+$/i.test(value) && readsAsWords(value);
  return (
    isKey || (!/\d/.test(value) && (value.length <= word.length + 4 || /^\p{Lu}\p{L}*-|:$/u.test(value)))
  );
}

const CHANGE_OF_KIND = /\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g;
const changesOften = (piece: string) =>
  piece.length >= 7 &&
  ((piece.match(CHANGE_OF_KIND)?.length ?? 0) >= 2 || /[b-df-hj-np-tv-xz]{6}/i.test(piece));

/** Whether no person would have typed this as a word or a name. `ecdsa-sha2-nistp256` is a name. */
export function looksGenerated(value: string): boolean {
  if (value.length < 8 || /\s/.test(value) || readsAsWords(value)) return false;
  return value.split(/[-_.:/]/, 40).some(changesOften);
}

/** `Summer2031` or `hunter2!`, and not `base64url` or `oauth2Client`. */
const looksChosen = (value: string) =>
  value.length >= 8 &&
  /^(?=.*\p{L}{3})(?:[\p{L}\d!@#$%^&*]*\d\d|(?=.*\d)(?=.*[!@#^*])[^\s./]+)[!@#$%^&*?.]*$/u.test(value) &&
  !/(?:16|32|64|128|256|384|512|25519|\D(?:8601|3339|1252|509))$|^#[\da-f]+$/i.test(value);

/** A passphrase is a few plain words. A sentence has a capital, a stop, or the small words that bind it. */
function isPhrase(value: string): boolean {
  if (/^\s|\s$|\b(?:not|must|be|to|for|required|invalid)\b/.test(value)) return false;
  if (/[a-z]\d|\d[a-z]|\d\d\W?$/i.test(value)) return value.split(" ").length <= 6;
  if (/^[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,}){3,}$/.test(value)) return true;
  return /^\p{Ll}+(?: [\p{Ll}\d]+){1,23}$/u.test(value);
}

/** Whether a literal that is bound to `name` is to be masked. */
export function isSecretValue(value: string, name: SecretName, bar: number): boolean {
  if (value.length < (bar === Bar.any ? 3 : 6) || !/[\p{L}\d]/u.test(value)) return false;
  if (bar === Bar.long && (value.length < 12 || !/\d/.test(value) || !/^[\w+/=:.-]+$/.test(value)))
    return false;
  if (bar >= Bar.generated && !looksGenerated(value) && (bar === Bar.long || !looksChosen(value)))
    return false;
  // A lexer's token is a short word, or a dotted scope.
  if (name.isVague && !/\d/.test(value) && (value.length < 8 || !/^\p{Ll}[\p{L}_-]+$/u.test(value)))
    return looksGenerated(value) && /^\w+$/.test(value);
  if (value.includes("<REDACTED:") || KEYWORD.test(value) || isReference(value)) return false;
  if (POINTER.test(value) || HIDES_CODE.test(value) || restatesName(value, name)) return false;
  if (CONSTANT.test(value) && (bar > Bar.any || SECRET_WORD.test(value) || /_P(?:W|AT)$/.test(value)))
    return false;
  if (/\s/.test(value)) return bar === Bar.any && isPhrase(value);
  if (/^\d+$|^0x[\da-f]{1,8}$/i.test(value))
    return bar === Bar.any && value.length >= (name.isPassword ? 4 : 8);
  if (bar !== Bar.mixed) return true;
  return (
    looksGenerated(value) || (/\d/.test(value) && /[a-z]/i.test(value) && !/^<|[.:/_-]v?\d$/.test(value))
  );
}
