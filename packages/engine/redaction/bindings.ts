import { isOpen, type Literal, type Mention, readAt, stringAt, stringsInExpression } from "./literals.ts";
import { Bar, secretName } from "./names.ts";
import { afterSpace, barOfUnquoted, LINE_START, unquoted, WORD_IN_LINE } from "./unquoted.ts";
import { SECRET_WORD } from "./values.ts";

const sticky = (...parts: (RegExp | string)[]) =>
  new RegExp(parts.map((part) => (typeof part === "string" ? part : part.source)).join(""), "y");

/** White space, with the line numbers and signs that a diff or a listing puts at the start of a line. */
const GAP = /[ \t]{0,80}(?:\r?\n(?:[ \d|+-]{0,12})[ \t]{0,80})?/;
const CLOSE = /(?:\\?["'`])?/;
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

/** Where `pattern` ends, if it follows the name, or else 0. */
function past(pattern: RegExp, { text, end }: Mention): number {
  pattern.lastIndex = end;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

/** The literals that are bound to the name, in whichever way the text after it goes on. */
function boundTo(mention: Mention): Literal[] {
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
  if (at) return /\? ["']?$/.test(before) ? [] : assigned(mention, at, text.slice(end, at));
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

/** A prompt is masked again without its files' names, and must then hold nothing more to mask. */
function boundAsInCode(mention: Mention): Literal[] {
  return mention.inData ? boundTo({ ...mention, inData: false }) : [];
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

/** Ways to read a mention, from the surest down. The first that finds a secret has the last word. */
export const READINGS = [boundTo, boundAsInCode, valueAbove, scrambledNearby];
