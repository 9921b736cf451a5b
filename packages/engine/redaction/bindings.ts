import { isOpen, type Literal, type Mention, readAt, stringAt, stringsInExpression } from "./literals.ts";
import { Bar, secretName } from "./names.ts";
import { afterSpace, barOfUnquoted, LINE_START, unquoted, WORD_IN_LINE } from "./unquoted.ts";
import { GUESSABLE } from "./values.ts";

const sticky = (...parts: (RegExp | string)[]) =>
  new RegExp(parts.map((part) => (typeof part === "string" ? part : part.source)).join(""), "y");

/** White space, with the line numbers and signs that a diff or a listing puts at the start of a line. */
const GAP = /[ \t]{0,80}(?:\r?\n(?: {0,6}\d{1,7}(?=[ |+-]))?[ \t|+-]{0,90})?(?![ \t])/;
const CLOSE = /(?:\\?["'`])?/;
/** `: Optional[str]`, ` string`, ` As String`, `[32]`, ` { get; set; }`, ` NVARCHAR(50)` */
const TYPE =
  /(?:: Annotated\[[^\n]{1,120}?\]|[?!]?: ?(?:&'static )?[\w&[][\w.&<>[\]|?:; ]{0,40}?|(?: +As)? +(?:\*|\[\d*\])?(?:[sS]tring|byte|text|TEXT|N?(?:VAR)?CHAR2?\(\w+\)|n?varchar2?\(\w+\))|\[\w*\](?: PROGMEM)?| \{ get;[\w ;]{0,20}\})/;
const ASSIGNS = sticky(
  "(?:",
  /(?:: \w+)? by lazy \{|/,
  TYPE,
  /[ \t]{1,40}:?=(?![=>])/,
  "|",
  CLOSE,
  /[\]}]?[ \t]{0,80}(?::{1,2}=|=>|<-|<<<|(?:\?\??|\|\|)=|=(?![=~])|:(?![:/])|(?<=["'] )(?:to|->)(?= ["']))/,
  ")[ \\t]{0,80}",
);
const RETURNS = /\(\)[\w:>&' -]{0,30}?(?:\{\s{0,40}return |:\s{1,40}return |=>? )/y;
const FALLS_BACK = sticky(
  CLOSE,
  /(?:\]["'])?[\])]{0,2}(?<!["'])\s{0,40}/,
  "(?:",
  /\|\||\?\?|\?:|or\b|\| ?default\b|(?<=(?:["']|\(:\w{1,60})\) )\{|(?<=\))\.value = |/,
  /string +`[^`\n]{0,120}?[dD]efault:|/,
  /\.(?:unwrap_or(?:_else)?|orElse|getOrElse|fill|type|send_?[kK]eys|setValue|val)\((?:\|_?\|)?/,
  ")\\s{0,40}",
);
const COMPARES = sticky(
  CLOSE,
  /(?:[\])]?[ \t]{0,4}(?:[!=]==?|(?:-eq|-ne|is:?)(?= ))[ \t]{0,4}|\]?\)\.(?:to(?:Be|Equal)|To\(Equal|isEqualTo)\()/,
);
/** The other half of `name: DB_PASSWORD`, `key="password"` or `variable "password" {`, past its attributes. */
const VALUE_KEY = sticky(
  CLOSE,
  /(?:<\/[\w-]{1,20}>|(?: serializeAs="\w+")?>|[,;]|(?::| =)? ?\{|:)?/,
  "(?:",
  GAP,
  /(?<!- )["']?(?![vV]alue|[dD]efault)[\w-]{2,24}["']? {0,20}[:=] {0,4}(?:"[^"\n]{0,200}"|[^\s",{][^\n",{}]{0,200}(?=[,\r\n])),?/,
  "){0,5}",
  GAP,
  /(?:<(?:string|(?:param-)?[vV]alue)>|["']?(?:(?:Parameter|android:)?[vV]alue|with|(?:env-?)?[dD]efault(?:Value)?)["']? {0,20}(?:=>|[:=]) {0,20}|(?:--(?:value|body|secret-string|plaintext)|-Value)[ =])/,
);
const ELEMENT = /(?:["']?(?: [\w:]{1,30}="[^"<>\n]{0,80}"){0,4})>\s{0,80}(?:<!\[CDATA\[)?/y;
const ELEMENT_TEXT = /[^<\r\n]{1,4000}?(?=\s{0,80}(?:\]\]>)?\s{0,80}<\/)/y;
const NEXT_ARGUMENT = /(?:\\?["'](?:>>)?,(?: "\w",)?\s{0,80}|, ?(?=["']|<<"))/y;
const NEXT_IN_LIST = /["']?\r?\n[ \t]{0,80}- (?!["']?-)/y;
/** Network devices put a digit for the kind of encoding before a password. */
const SPACE = /(?:["'](?= ["']))?[ \t]{1,80}(?:\d (?=\S+\r?$))?(?=[^\s=:])/my;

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

const YAML_MARK = /(?:&[\w-]{1,40}|!!str|!!binary|!unsafe) (?=[^\s&!])/y;
/** The strings of Erlang, Lua, Ruby, Perl, Elixir, C++, Nix and PostgreSQL. */
const OTHER_QUOTES =
  /(<<"|\{["']|\[\[|(?:%[qQ]?|qq?|~[sSc]|R")[({[]|''|\$\$|"\\")([^\s"',]{3,200}?)(?:">>|["']\}|\]\]|[)}\]]"?|''|\$\$|\\"")(?=[,;})/>]*(?:\s|$))/y;

function inOtherQuotes(text: string, at: number, bar: number): Literal[] | undefined {
  const [, quote = "", value] = readAt(OTHER_QUOTES, text, at) ?? [];
  return value ? [{ value, start: at + quote.length, bar }] : undefined;
}

/** The names after and before this one in `user, password, host = "a", "b", "c"`. */
const REST_OF_TUPLE = /(?:, ?[\w.]{1,60}){1,8} :?= (?=["'])/y;
const TUPLE = /^\s*(?:var )?((?:[\w.]+, ?)+)$/;

function assigned(mention: Mention, at: number, operator: string): Literal[] {
  const { text, before, bar, end } = mention;
  if (before.endsWith("${")) {
    // `${PASSWORD:-x}` in the shell, `${db.password:x}` in Spring. `:?` starts a message.
    const [, sign = "", value] = readAt(/(-?["']?)([^\s"'{}?+][^\s"'{}]{0,200})["']?\}/y, text, at) ?? [];
    return value ? [{ value, start: at + sign.length, bar }] : [];
  }
  const quoted = inOtherQuotes(text, at, bar);
  if (quoted) return quoted;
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
  /(?:env|get|set|put|add|def|fetch|config|prop|param|header|option|insert|append|write|store|string|var|value|entry|pair|of|with|fill|type|field)\w*(?:!|<\w+>)?\(\s*(?:(?:&?[\w.]+|"[^"]*"|'[^']*'), ){0,2}(?:\\?["'](?:[#@]|[\w ]+ |\w+[:/])?|:)$|\bset :$|(?:(?:\[|\],) ?\[|(?<!\] ?|string|= ?)\{ ?(?:<<)?|, \(|\[\()["']$/i;
/** The next option, or the next name in a list of fields. */
const NEXT_NAME = /^-|^(?:user_?name|(?:[a-z]+_)*(?:password|token|id)|(?:auth|api)_[a-z_]+)$/;
const READING_CALL =
  /^(?:get|read|fetch|load|find|ask|prompt|request|require|lookup|resolve|delete|remove|parse|check|create|generate|expect|test|on)/i;
/** `getenv("PASSWORD", "x")`, `["--password", "x"]`, `add_argument("--password", default="x")` */
function afterComma({ text, name, before, end, bar }: Mention, at: number): Literal[] {
  const isOption = /["']--?$/.test(before);
  const isConstant =
    text[end] === "," && (/[A-Z]_[A-Z]+$/.test(name) ? /\([^()]*$/ : /\{$|cpy(?:_s)?\($/).test(before);
  const isBound = isOption ? !/\(["']--?$/.test(before) : isConstant || BINDING_CALL.test(before);
  const least = Math.max(bar, isBound ? Bar.any : Bar.generated);
  const next = inOtherQuotes(text, at, least) ?? stringsInExpression(text, at, least);
  return [...next.filter(({ value }) => !NEXT_NAME.test(value)), ...stringsInExpression(text, at, bar, true)];
}

const TAKES_IT = /^(?:encode|hash\w*|set|setText|fill|type|send_?keys)$/i;

/** `setPassword("x")`, `.password("x")`, `password.equals("x")` */
function argument({ text, name, bar }: Mention, at: number): Literal[] {
  const method = name.slice(name.lastIndexOf(".") + 1);
  const isSetter =
    TAKES_IT.test(method) ||
    (secretName(method)?.bar === bar && method !== "Token" && !READING_CALL.test(method));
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

/** Where `pattern` ends, if it follows the name, or else 0. */
function past(pattern: RegExp, { text, end }: Mention): number {
  pattern.lastIndex = end;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

/** The literals that are bound to the name, in whichever way the text after it goes on. */
export function boundTo(mention: Mention): Literal[] {
  const { text, before, end, bar } = mention;
  if (text[end] === "(") {
    const at = past(RETURNS, mention);
    return at ? stringsInExpression(text, at, bar) : argument(mention, end);
  }
  if (text.startsWith('{"', end)) return stringsInExpression(text, end + 1, bar);
  let at = past(VALUE_KEY, mention);
  if (at)
    return text[at - 1] === ">" && text[at - 2] !== "="
      ? elementText(mention, at)
      : assigned(mention, at, "pair");
  at = past(ASSIGNS, mention);
  // In `ok ? "password" : "text"` the colon binds nothing.
  if (at && /\? ["']?$/.test(before))
    return /env\./i.test(mention.name) ? stringsInExpression(text, at, bar) : [];
  if (at) return assigned(mention, at, text.slice(end, at));
  at = past(REST_OF_TUPLE, mention);
  if (at) return assigned(mention, at, "=");
  at = past(FALLS_BACK, mention);
  if (at) return stringsInExpression(text, at, bar);
  at = past(COMPARES, mention);
  if (at) return compared(mention, at);
  at = past(NEXT_ARGUMENT, mention);
  if (at) return afterComma(mention, at);
  at = /<(?:\w+:)?$|<[^<>]*(?:name|key)=["']$/.test(before) ? past(ELEMENT, mention) : 0;
  if (at) return elementText(mention, at);
  at = /- ["']?--$/.test(before) ? past(NEXT_IN_LIST, mention) : 0;
  if (at) return assigned(mention, at, "pair");
  at = past(SPACE, mention);
  return at ? afterSpace(mention, at) : [];
}
