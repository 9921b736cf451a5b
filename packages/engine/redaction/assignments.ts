import { boundTo } from "./bindings.ts";
import { matchAt, type SecretCategory, type SecretMatch } from "./category.ts";
import { characterClass, type Mention, readAt } from "./literals.ts";
import { Bar, NAME_PART, type SecretName, secretName } from "./names.ts";
import { column, entries, insertedValues, onTheLine, valueFirst } from "./surroundings.ts";
import { isSecretValue } from "./values.ts";

const DATA_FILE =
  /\.(?:ya?ml|ini|cfg|co?nf|config|properties|env|toml|service|(?:ba|[kz]|fi)?sh|bat|cmd|mk|xcconfig|prefs|neon|ovpn|nmconnection|s3cfg|boto|htaccess)(?:\.(?:j2|in|(?:go)?tm?pl|erb|dist|example|sample|template))?$|(?:^|\/)(?:\.\w+rc|\.?\w*config|credentials|environment|(?:Docker|Container|Make|Caddy|Proc)file[^/]*)$/i;

function categoryOf({ words }: SecretName, value: string): SecretCategory {
  if (/secret_?access_?key$|aws.*secret|aws.*key$/.test(words) && /^[\w+/=]{40}$/.test(value))
    return "awsSecretKey";
  return /(?:client|consumer|oauth|app)_?secret$/.test(words) ? "oauthSecret" : "envAssignment";
}

/** `key` is among the commonest words in code, and what it names is a secret only if it has a digit. */
const DIGIT_SOON = /\D{0,80}\d/y;
const STRING_SOON = /[^"'`]{0,100}["'`]/y;
const MAX_NAME = 60;
const MAX_BEFORE = 120;
const inName = characterClass(/[\w.-]/);

/** A line may also start after an escaped line break, as in a JSON log. */
function lineBefore(text: string, end: number): string {
  let start = end;
  for (; start > 0 && end - start < MAX_BEFORE; start--) {
    const char = text[start - 1];
    if (char === "\n" || (char === "n" && text[start - 2] === "\\")) break;
  }
  return text.slice(start, end);
}

const IS_GIVEN = /["']?\]? ?(?:[:=] ?["']|>\w)/y;
const PURPOSE =
  /(jwt|api|encrypt(?:ion)?|crypto|cipher|signing|licen[cs]e|hmac|aes|webhook)(?:settings|options|config)?(?::|["']?(?:[\]>:]| ?[:=] ?\{)\s(?:[^\n{}[<]*\n){0,4}[ \t]*["'<]?|["']?: ?\{["']?)$/i;

/** A bare `key` is what its section says: `jwt: { key: "x" }`. */
function fullName(text: string, start: number, end: number, inData: boolean): string {
  const name = text.slice(start, end);
  if (name.length !== 3 || !/key/i.test(name) || !(inData || readAt(IS_GIVEN, text, end))) return name;
  const purpose = PURPOSE.exec(text.slice(Math.max(0, start - 200), start))?.[1];
  return purpose ? `${purpose}_key` : name;
}

/** A prompt is masked again without its files' names, and must then hold nothing more to mask. */
const boundAsInCode = (mention: Mention) => (mention.inData ? boundTo({ ...mention, inData: false }) : []);

/** Ways to read a mention, from the surest down. The first that finds a secret has the last word. */
const READINGS = [boundTo, boundAsInCode, valueFirst, entries, insertedValues, column, onTheLine];

/** Literals that are bound to a name such as `password` or `API_KEY`. */
export function* assignedSecrets(text: string, path = ""): Iterable<SecretMatch> {
  const inData = DATA_FILE.test(path);
  let masked: [start: number, end: number] = [0, 0];
  for (const match of text.matchAll(NAME_PART)) {
    if (match.index >= masked[0] && match.index < masked[1]) continue;
    const end = match.index + match[0].length;
    let start = match.index;
    while (match.index - start < MAX_NAME && inName(text.charCodeAt(start - 1))) start--;
    while (text[start] === "-" || text[start] === ".") start++;
    if (text[start - 1] === "\\" && text[start] === "n") start++;
    if (text[end] === "(" && !readAt(STRING_SOON, text, end)) continue;
    const name = text.slice(start, end);
    const secret = secretName(fullName(text, start, end, inData));
    if (!secret || (secret.bar === Bar.long && !readAt(DIGIT_SOON, text, end))) continue;
    const before = lineBefore(text, start);
    const mention = { text, path, name, before, end, bar: secret.bar, inData };
    for (const read of READINGS) {
      const secrets = read(mention).filter(({ value, bar }) => isSecretValue(value, secret, bar));
      for (const { value, start, bar } of secrets)
        yield {
          ...matchAt(categoryOf(secret, value), value, start),
          isBound: bar === Bar.any && read === boundTo,
        };
      const [first] = secrets;
      if (!first) continue;
      // A name inside a secret names nothing.
      masked = [first.start, first.start + first.value.length];
      break;
    }
  }
}
