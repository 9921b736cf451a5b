import { matchAt, type SecretCategory, type SecretMatch } from "./category.ts";
import { barOfUnquoted, type Literal, readAt, stringAt, stringsInExpression } from "./literals.ts";
import { Bar, NAME_PART, type SecretName, secretName } from "./names.ts";
import { isSecretValue, SECRET_WORD } from "./values.ts";

/** One mention of a secret's name. */
interface Mention {
  text: string;
  name: string;
  /** The line up to the name, or the last of a long one. */
  before: string;
  end: number;
  bar: number;
  /** In this file an unquoted word is text, never a variable. */
  inData: boolean;
}

const DATA_FILE =
  /\.(?:ya?ml|ini|cfg|co?nf|config|properties|env|toml|service|(?:ba|z)?sh|bat|cmd)(?:\.(?:j2|tm?pl|erb|dist|example|sample|template))?$|(?:^|\/)(?:\.\w+rc|\.?\w*config|(?:Docker|Container|Make)file[^/]*)$/i;

const sticky = (...parts: (RegExp | string)[]) =>
  new RegExp(parts.map((part) => (typeof part === "string" ? part : part.source)).join(""), "y");

/** White space, with the line numbers and signs that a diff or a listing puts at the start of a line. */
const GAP = /[ \t]{0,80}(?:\r?\n(?:[ \d|+-]{0,12})[ \t]{0,80})?/;
const CLOSE = /(?:\\?["'`])?/;
const LINE_START =
  /^[\s\d|+>#;/*-]*(?:(?:export|ENV|ARG|set|SET|local|readonly|declare -\w|Environment=)\s*)?["']?$/;

/** `: Optional[str]`, ` string`, ` As String`, `[32]`, ` { get; set; }`, ` NVARCHAR(50)` */
const TYPE =
  /(?:[?!]?: ?(?:&'static )?[\w&[][\w.&<>[\]|?:; ]{0,40}?|(?: +As)? +(?:\*|\[\d*\])?(?:[sS]tring|byte|text|TEXT|N?(?:VAR)?CHAR2?\(\w+\)|n?varchar2?\(\w+\))|\[\w*\](?: PROGMEM)?| \{ get;[\w ;]{0,20}\})/;
const ASSIGNS = sticky(
  "(?:",
  TYPE,
  /[ \t]{1,40}:?=(?![=>])/,
  "|",
  CLOSE,
  /[\]}]?[ \t]{0,80}(?::{1,2}=|=>|<-|(?:\?\??|\|\|)=|=(?![=~])|:(?![:/])|(?<=["'] )(?:to|->)(?= ["']))/,
  ")[ \\t]{0,80}",
);
const RETURNS = /\(\)[\w:>&' -]{0,30}?(?:\{\s{0,40}return |:\s{1,40}return |=>? )/y;
const FALLS_BACK = sticky(
  CLOSE,
  /[\])]{0,2}(?<!["'])\s{0,40}(?:(?:\|\||\?\?|\?:|or\b|\| ?default\b|\.(?:unwrap_or(?:_else)?|orElse|getOrElse)\((?:\|_?\|)?)|(?<=["']\) )\{)\s{0,40}/,
);
const COMPARES = sticky(
  CLOSE,
  /(?:[\])]?[ \t]{0,4}(?:[!=]==?|(?:-eq|-ne|is:?)(?= ))[ \t]{0,4}|\]?\)\.(?:to(?:Be|Equal)|To\(Equal|isEqualTo)\()/,
);
/** A reviewer should see that `password == "admin123"` lets anybody in. */
const GUESSABLE = /^(?:admin|password|root|test|guest)\d*$/i;
/** The other half of `name: DB_PASSWORD`, `key="password"` or `variable "password" {`, past its attributes. */
const VALUE_KEY = sticky(
  CLOSE,
  /(?:<\/[\w-]{1,20}>|(?: serializeAs="\w+")?>|[,;]|(?::| =)? ?\{|:)?/,
  "(?:",
  GAP,
  /["']?(?:[tT]ype|[dD]escription|sensitive|nullable|NoEcho|required|doc|format|env|id|name|class)["']? {0,20}[:=] {0,4}(?:"[^"\n]{0,200}"|[^\n",]{1,200}),?/,
  "){0,5}",
  GAP,
  /(?:<(?:string|(?:param-)?[vV]alue)>|["']?(?:(?:Parameter|android:)?[vV]alue|[dD]efault(?:Value)?)["']? {0,20}(?:=>|[:=]) {0,20})/,
);
const ELEMENT = /(?:["']?(?: [\w:]{1,30}="[^"<>\n]{0,80}"){0,4})>\s{0,80}(?:<!\[CDATA\[)?/y;
const ELEMENT_TEXT = /[^<\r\n]{1,4000}?(?=\s{0,80}(?:\]\]>)?\s{0,80}<\/)/y;
const NEXT_ARGUMENT = /(?:\\?["'],\s{0,80}|, ?(?=["']))/y;
const NEXT_IN_LIST = /["']?\r?\n[ \t]{0,80}- (?!["']?-)/y;
const SPACE = /[ \t]{1,80}(?=[^\s=:])/y;

const WORD = /(?:[^\s\\]|\\(?![nrt"']))+/y;
const WORD_IN_LINE = /(?:[^\s"'`,;&<>\\]|[,&](?![\w.-]{0,40}[=:]|[\s&"']|$)|\\(?![nrt"'\s]))+/y;
/** One word to the end of the line, which can hide no second command or setting. */
const WHOLE_LINE = /[^\s"'`/|$=\\]{1,200}(?<![;,])(?:\r?\n|$)/y;
const LINE_END = /[ \t]{0,80}(?:[ \t][#;\\].*)?(?:\r?\n|\\n|$)/y;
const WORDS_TO_LINE_END = /[\p{L}\d!@_.-]{1,60}(?: [\p{L}\d!@_.-]{1,60}){1,23}(?=[ \t]*(?:[ \t]#|\r?\n|$))/uy;
const CLOSES_BLOCK = /\s{0,200}(?:\d{1,7}[ +|-]\s{0,80})?[})]/y;
/** Before a name in a connection string, a query, an option or `.npmrc`. */
const IN_SETTINGS = /[;?&"']$|(?:^|[\s"'])-+$|\s--[a-z-]+[ =]["']?$|\w=[^\s,(]+ $|\/:$/;
/** Where no file name tells: an INI section above, or a YAML key with no sign of code since. */
const INI_SECTION = /^\[[\w .:"-]+\]\r?$/m;
const YAML_PARENT = /(?:^|\n)[ -]*[a-z][\w.-]*(?<!else|try|finally):\r?\n(?:(?! *class )[^\n{(;,]*\n)*.*$/;

function unquoted(mention: Mention, at: number, operator: string): Literal[] {
  const { text, name, before, bar } = mention;
  const startsLine = LINE_START.test(before) || operator === "pair";
  const isData = mention.inData && startsLine;
  const isMapping = startsLine && (operator === "pair" || /:\s/.test(operator));
  const takesAll =
    isMapping ||
    (startsLine && operator === "=" && readAt(WHOLE_LINE, text, at)) ||
    (isData && !/^[A-Z\d_]+$/.test(name));
  const phrase = isData && takesAll && readAt(WORDS_TO_LINE_END, text, at)?.[0];
  if (phrase) return [{ value: phrase, start: at, bar }];
  let value = readAt(takesAll ? WORD : WORD_IN_LINE, text, at)?.[0];
  if (!value) return [];
  if (before.endsWith('"') && value.endsWith('"')) value = value.slice(0, -1);
  const end = at + value.length;
  const endsLine = readAt(LINE_END, text, end) !== null;
  const isConstant = name === name.toUpperCase();
  const isLast = () => endsLine && !readAt(CLOSES_BLOCK, text, end);
  const isText =
    isData ||
    // The shell, an option, a connection string or a query.
    (operator === "=" &&
      !/^[,)]/.test(text.charAt(end)) &&
      (isConstant || IN_SETTINGS.test(before) || (startsLine && isLast()))) ||
    (isMapping && (isConstant || /-/.test(name) || /^[a-z]+$/.test(value)) && isLast()) ||
    /^(?:-H|--header) ["']$/.test(before.slice(before.lastIndexOf(" -") + 1)) ||
    (startsLine && operator.includes("?=")) ||
    (startsLine &&
      endsLine &&
      (isMapping ? YAML_PARENT : INI_SECTION).test(text.slice(Math.max(0, at - 600), at)));
  // A YAML alias or tag, a member, a call.
  const isCode =
    /^[*&!][a-z_-]+$|^![A-Z][a-z]+$|^[a-z_]+(?:\.[a-z_]\w*)*[([].*[)\]],?$|^[A-Za-z_]+[([]["']/i.test(value);
  const isMember = /^[a-z_]+(?:\.[a-z_]+)+\W?$|[,;([]$/i.test(value) && !isData;
  if (isText && !isCode && !isMember) return [{ value, start: at, bar }];
  const least = isCode || /^<[^/]/.test(text.slice(end, end + 2)) ? undefined : barOfUnquoted(value);
  if (least === undefined) return [];
  // In a sentence, the word after a colon is only the next word.
  const inProse = !endsLine && /^ [a-z]/i.test(text.slice(end, end + 2)) && operator !== "=";
  return [
    { value: value.replace(/[,;)}]+$/, ""), start: at, bar: Math.max(bar, inProse ? Bar.generated : least) },
  ];
}

const BELOW = sticky(/([|>][+-]?|"""|'''|<<[~-]?["']?[A-Z]+["']?|\\)?[ \t]*(?=\r?\n)/, GAP);
const ONLY_WORD = /[^\s"'`]{1,4000}(?<![:,;({[])(?=(?:"""|''')?[ \t]*(?:\r?\n|$))/y;
const NEXT_ITEM = /[ \t]*\r?\n[ \t]*- +/y;
const MAX_ITEMS = 50;

/** A value on the lines under its name: a wrapped string, a YAML block or list, a here-document. */
function below({ text, bar, inData }: Mention, at: number, isBlock: boolean): Literal[] {
  const found: Literal[] = [];
  const isList = /- +$/.test(text.slice(at - 4, at));
  for (let next = at; found.length < MAX_ITEMS; ) {
    const string = stringAt(text, next);
    const value = string?.value ?? readAt(ONLY_WORD, text, next)?.[0];
    const end = string?.end ?? next + (value?.length ?? 0);
    if (!value || /^ ?(?::|=>)/.test(text.slice(end, end + 3))) break;
    const least = isList ? Bar.mixed : string || isBlock || inData ? Bar.any : barOfUnquoted(value);
    if (least !== undefined) found.push({ value, start: string?.start ?? next, bar: Math.max(bar, least) });
    if (!isList || !readAt(NEXT_ITEM, text, end)) break;
    next = NEXT_ITEM.lastIndex;
  }
  return found;
}

const isOpen = (line: string, quote: string) => line.split(quote).length % 2 === 0;

const YAML_MARK = /(?:&[\w-]{1,40}|!!str) (?=[^\s&!])/y;
/** The names before this one in `user, password = "a", "b"`. */
const TUPLE = /^\s*(?:var )?((?:[\w.]+, ?)+)$/;

function assigned(mention: Mention, at: number, operator: string): Literal[] {
  const { text, before, bar, end } = mention;
  if (before.endsWith("${")) {
    // `${PASSWORD:-x}` in the shell, `${db.password:x}` in Spring. `:?` starts a message.
    const [, sign = "", value] = readAt(/(-?["']?)([^\s"'{}?+][^\s"'{}]{0,200})["']?\}/y, text, at) ?? [];
    return value ? [{ value, start: at + sign.length, bar }] : [];
  }
  const wrapped = readAt(BELOW, text, at);
  if (wrapped) return below(mention, at + wrapped[0].length, wrapped[1] !== undefined);
  const marked = readAt(YAML_MARK, text, at);
  if (marked && operator.includes(":")) return assigned(mention, at + marked[0].length, ": ");
  const place = TUPLE.exec(before)?.[1]?.split(",").length;
  if (place && operator.includes("=")) {
    const ahead = readAt(new RegExp(`(?:[^,\\n]{1,200}, ?){${place - 1}}`, "y"), text, at);
    if (ahead && stringAt(text, at + ahead[0].length))
      return stringsInExpression(text, at + ahead[0].length, bar);
  }
  const first = text.charAt(at);
  if (`"'\``.includes(first)) {
    // In `"password=" + value + "&"` the quote ends a string.
    const endsString =
      text[end] !== first && isOpen(before, first) && /^[\s+.,;)\]}%&]/.test(text.charAt(at + 1));
    return endsString ? [] : stringsInExpression(text, at, bar);
  }
  const strings = stringsInExpression(text, at, bar);
  if (strings[0]?.bar === bar && strings[0].start - at < 5) return strings;
  return [
    ...(bar < Bar.long || operator === "=" || LINE_START.test(before) ? unquoted(mention, at, operator) : []),
    ...strings,
  ];
}

const BINDING_CALL =
  /(?:env|get|set|put|add|def|fetch|config|prop|param|header|option|insert|append|write|store|string|var|value|entry|pair|of|with)\w*!?\(\s*(?:&?[\w.]+, )?(?:\\?["']|:)$|\bset :$/i;
const READING_CALL =
  /^(?:get|read|fetch|load|find|ask|prompt|request|require|lookup|resolve|delete|remove|parse|create|generate|expect|test|on)/i;
const DIRECTIVE =
  /(?:^|[\s#+-])(?:ENV|[sS]et[eE]nv|setx|set(?: -\w+)?|define|SET|config|\w+_param|\w+_header) +\$?$|(?:\(def |[{\s]:|set\()$/;
const NETRC = /(?:machine\s+\S+|default(?=\s+login))\s+(?:login\s+\S+\s+)?password\s+$/;
const FILLER =
  /^(?:to|and|or|is|for|in|if|as|with|the|flag|option|argument|parameter|value|when|was|will|must|can|instead|requires?|not|are|from|on|but|also|only|that|which|with|without|has|now|should)\W?$/;

/** `--password x`, `ENV PASSWORD x`, `#define PASSWORD "x"`, `requirepass x`, `WITH PASSWORD 'x'` */
function afterSpace(mention: Mention, at: number): Literal[] {
  const { text, name, before, bar } = mention;
  const isOption = /(?:^|[\s"'[])--?$/.test(before);
  const isDirective = DIRECTIVE.test(before);
  const startsLine = /^[\s\d|+-]*$/.test(before);
  const string = stringAt(text, at + (/^[NEL@]["']/.test(text.slice(at, at + 2)) ? 1 : 0));
  if (string) {
    if (text[at] === "`" && !isOption) return [{ ...string, bar: Math.max(bar, Bar.generated) }];
    if (isOpen(before, text.charAt(string.start - 1)) && !/^\w/.test(string.value)) return [];
    const isBound =
      isOption || isDirective || startsLine || /\b(?:with|encrypted|login|user \S+|role \S+) $/i.test(before);
    return [{ ...string, bar: Math.max(bar, isBound ? Bar.any : Bar.generated) }];
  }
  if (name === "password" && NETRC.test(text.slice(Math.max(0, at - 300), at)))
    return [{ value: readAt(WORD, text, at)?.[0] ?? "", start: at, bar }];
  if (!isOption && !isDirective && !startsLine) return [];
  const value = readAt(WORD_IN_LINE, text, at)?.[0];
  if (!value || FILLER.test(value) || /^[-[(|]|^[A-Z_]+\W?$/.test(value)) return [];
  const endsLine = readAt(LINE_END, text, at + value.length) !== null;
  if (!isOption && !endsLine && !(isDirective && text[at + value.length] === ";")) return [];
  const isText =
    isOption ||
    (isDirective && !/define|:$/.test(before)) ||
    mention.inData ||
    /^(?:requirepass|masterauth|rootpw|bindpw|auth_pass)$/.test(name);
  const least = isText ? Bar.any : barOfUnquoted(value);
  return least === undefined ? [] : [{ value, start: at, bar: Math.max(bar, least) }];
}

/** `getenv("PASSWORD", "x")`, `["--password", "x"]`, `add_argument("--password", default="x")` */
function afterComma({ text, name, before, end, bar }: Mention, at: number): Literal[] {
  const isOption = /["']--?$/.test(before);
  const isConstant =
    text[end] === "," && /[A-Z]_[A-Z]+$/.test(name) && isOpen(before.replaceAll(")", "("), "(");
  const isBound = isOption ? !/\(["']--?$/.test(before) : isConstant || BINDING_CALL.test(before);
  const next = stringsInExpression(text, at, Math.max(bar, isBound ? Bar.any : Bar.generated));
  return [...next.filter(({ value }) => !value.startsWith("-")), ...stringsInExpression(text, at, bar, true)];
}

/** `setPassword("x")`, `.password("x")`, `password.equals("x")` */
function argument({ text, name, bar }: Mention, at: number): Literal[] {
  const method = name.slice(name.lastIndexOf(".") + 1);
  const isSetter = secretName(method)?.bar === bar && !READING_CALL.test(method);
  const strings = stringsInExpression(text, at, bar);
  const least = isSetter && strings.length === 1 ? Bar.any : Bar.generated;
  return strings.map((string) => ({ ...string, bar: Math.max(string.bar, least) }));
}

/** `password == "x"`, and "the password is x" in a sentence. */
function compared({ text, end, bar }: Mention, at: number): Literal[] {
  const string = stringAt(text, at);
  if (!text.slice(end, at).includes(" is"))
    return string && !GUESSABLE.test(string.value) ? [{ ...string, bar }] : [];
  const value = string?.value ?? readAt(WORD_IN_LINE, text, at)?.[0].replace(/\.$/, "") ?? "";
  return [{ value, start: string?.start ?? at, bar: Math.max(bar, Bar.mixed) }];
}

function elementText({ text, bar }: Mention, at: number): Literal[] {
  const value = readAt(ELEMENT_TEXT, text, at)?.[0];
  return value ? [{ value, start: at, bar }] : [];
}

/** The literals that are bound to the name, in whichever way the text after it goes on. */
function boundTo(mention: Mention): Literal[] {
  const { text, before, end, bar } = mention;
  const past = (pattern: RegExp) => (readAt(pattern, text, end) ? pattern.lastIndex : 0);
  if (text[end] === "(") {
    const at = past(RETURNS);
    return at ? stringsInExpression(text, at, bar) : argument(mention, end);
  }
  if (text.startsWith('{"', end)) return stringsInExpression(text, end + 1, bar);
  let at = past(VALUE_KEY);
  if (at)
    return text[at - 1] === ">" && text[at - 2] !== "="
      ? elementText(mention, at)
      : assigned(mention, at, "pair");
  at = past(ASSIGNS);
  // In `ok ? "password" : "text"` the colon binds nothing.
  if (at) return /\? ["']?$/.test(before) ? [] : assigned(mention, at, text.slice(end, at));
  at = past(FALLS_BACK);
  if (at) return stringsInExpression(text, at, bar);
  at = past(COMPARES);
  if (at) return compared(mention, at);
  at = past(NEXT_ARGUMENT);
  if (at) return afterComma(mention, at);
  at = /<(?:\w+:)?$|<[^<>]*(?:name|key)=["']$/.test(before) ? past(ELEMENT) : 0;
  if (at) return elementText(mention, at);
  at = /- ["']?--$/.test(before) ? past(NEXT_IN_LIST) : 0;
  if (at) return assigned(mention, at, "pair");
  at = past(SPACE);
  return at ? afterSpace(mention, at) : [];
}

const VALUE_FIRST = /(?:- value: ["']?|\bvalue=["'])([^\s"']+)["']?\s+(?:name|key)(?:: |=)["']?$/d;

/** `<add value="x" key="Password"/>` */
function valueAbove({ text, name, before, end, bar }: Mention): Literal[] {
  if (!/(?:name|key)(?:: |=)["']?$/.test(before)) return [];
  const from = Math.max(0, end - 300);
  const [start, stop] = VALUE_FIRST.exec(text.slice(from, end - name.length))?.indices?.[1] ?? [];
  return start && stop ? [{ value: text.slice(from + start, from + stop), start: from + start, bar }] : [];
}

const NEARBY = /[^\n]{0,120}(?:\n[^\n]{0,80}(?=\n|$))?/y;
const SCRAMBLED =
  /(?<![\w./\\%$:+=-])(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d]*(?![\w(/+=-]|[.:]\S)/g;

/** For a syntax that nothing above knows, such as a table: a scrambled word soon after the name. */
function scrambledNearby({ text, end, bar }: Mention): Literal[] {
  const nearby = bar === Bar.any ? (readAt(NEARBY, text, end)?.[0] ?? "") : "";
  if (!/\d[A-Za-z]+\d/.test(nearby)) return [];
  return [...nearby.matchAll(SCRAMBLED)]
    .filter(
      ({ 0: word, index }) => !SECRET_WORD.test(word) && !/\w/.test(text.charAt(end + index + word.length)),
    )
    .map(({ 0: value, index }) => ({ value, start: end + index, bar: Bar.generated }));
}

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

/** Literals that are bound to a name such as `password` or `API_KEY`. */
export function* assignedSecrets(text: string, path = ""): Iterable<SecretMatch> {
  const inData = DATA_FILE.test(path);
  let masked: [start: number, end: number] = [0, 0];
  for (const match of text.matchAll(NAME_PART)) {
    if (match.index >= masked[0] && match.index < masked[1]) continue;
    const end = match.index + match[0].length;
    let start = match.index;
    while (match.index - start < MAX_NAME && /[\w.-]/.test(text.charAt(start - 1))) start--;
    while (text[start] === "-" || text[start] === ".") start++;
    if (text[start - 1] === "\\" && text[start] === "n") start++;
    if (text[end] === "(" && !readAt(STRING_SOON, text, end)) continue;
    const name = text.slice(start, end);
    const secret = secretName(name);
    if (!secret || (secret.bar === Bar.long && !readAt(DIGIT_SOON, text, end))) continue;
    const recent = text.slice(Math.max(0, start - MAX_BEFORE), start);
    const before = recent.slice(recent.lastIndexOf("\n") + 1).replace(/^.*\\n/, "");
    const mention = { text, name, before, end, bar: secret.bar, inData };
    for (const read of [boundTo, valueAbove, scrambledNearby]) {
      const secrets = read(mention).filter(({ value, bar }) => isSecretValue(value, secret, bar));
      for (const { value, start, bar } of secrets)
        yield { ...matchAt(categoryOf(secret, value), value, start), isBound: bar === Bar.any };
      // A name inside a secret names nothing.
      const [first] = secrets;
      if (first && read === boundTo) masked = [first.start, first.start + first.value.length];
      if (first) break;
    }
  }
}
