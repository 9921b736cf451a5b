import { isOpen, type Literal, type Mention, readAt, stringAt } from "./literals.ts";
import { Bar } from "./names.ts";
import { readsAsWords } from "./randomness.ts";
import { KEYWORD, looksGenerated, SECRET_WORD } from "./values.ts";

const NAME = String.raw`[A-Za-z_$][\w$]*`;
const EXPRESSION = new RegExp(
  String.raw`^(?:[&*!@:~-]|\.{1,3}|\+\+|<-)*(${NAME})((?:(?:[?!]?\.|::|->|[+*/|\\])[\w$]+)*)(!?[([<{].*|[?!,;:.)\]}>]*)$`,
);

/**
 * What an unquoted value must look like where it may as well be code: `password = hunter2` is a line of an INI
 * file, and `password = hashed` one of a program. Undefined if it can only be code.
 */
export function barOfUnquoted(value: string): number | undefined {
  const [, head, members, tail] = EXPRESSION.exec(value) ?? [];
  if (/^\d+$/.test(value)) return Bar.any;
  if (head === undefined) return /^[([{<|/%.]|[)}]{2}|[([{,;]$|=>|\(\)/.test(value) ? undefined : Bar.mixed;
  if (
    looksGenerated(head) &&
    !head.includes("_") &&
    !SECRET_WORD.test(value) &&
    (/\d.*\d/.test(head) || !(members || tail))
  )
    return Bar.any;
  if (members || /[^!]/.test(tail ?? "") || KEYWORD.test(head)) return undefined;
  const isNumbered =
    /^[a-z_]*(?:pass|pwd|secret|token|key)[a-z_]*\d$|(?:8|16|32|64|128|256|512)(?:\D|$)/i.test(head);
  return isNumbered || (!/\d$/.test(head) && (readsAsWords(head) || SECRET_WORD.test(head)))
    ? undefined
    : Bar.mixed;
}

export const LINE_START =
  /^[\s\d|+>#;/*-]*(?:(?:export|ENV|ARG|set|SET|local|readonly|declare -\w|Environment=)\s*)?["']?$/;

const WORD = /(?:[^\s\\]|\\(?![nrt"']))+/y;
export const WORD_IN_LINE = /(?:[^\s"'`,;&<>\\]|[,&](?![\w.-]{0,40}[=:]|[\s&"']|$)|\\(?![nrt"'\s]))+/y;
/** One word to the end of the line, which can hide no second command or setting. */
const WHOLE_LINE = /[^\s"'`/|$=\\]{1,200}(?<![;,])(?:\r?\n|$)/y;
const LINE_END = /[ \t]{0,80}(?:[ \t][#;\\].*)?(?:\r?\n|\\n|$)/y;
const WORDS_TO_LINE_END = /[\p{L}\d!@_.-]{1,60}(?: [\p{L}\d!@_.-]{1,60}){1,23}(?=[ \t]*(?:[ \t]#|\r?\n|$))/uy;
const CLOSES_BLOCK = /\s{0,200}(?:\d{1,7}[ +|-]\s{0,80})?[})]/y;
/** Before a name in a connection string, a query, an option or `.npmrc`. */
const IN_SETTINGS = /[;?&"']$|(?:^|[\s"'])-+$| \/p:$|\s--[a-z-]+[ =]["']?$|\w=[^\s,(]+ $|\/:$/;
/** Where no file name tells: an INI section above, or a YAML key with no sign of code since. */
const INI_SECTION = /^\[[\w .:"-]+\]\r?$/m;
const YAML_PARENT = /(?:^|\n)[ -]*[a-z][\w.-]*(?<!else|try|finally):\r?\n(?:(?! *class )[^\n{(;,]*\n)*.*$/;

/** The word after `name=` or `name:`, if it is text there and not code. `pair` stands for the `value:` of a pair. */
export function unquoted(mention: Mention, at: number, operator: string): Literal[] {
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
  const isLast = endsLine && !readAt(CLOSES_BLOCK, text, end);
  const isText =
    isData ||
    // An argument of a command, or an entry of a YAML mapping in braces.
    (mention.inData && (operator === "=" ? /\w $/ : /: \{(?:.*,)? ?$/).test(before)) ||
    // The shell, an option, a connection string or a query.
    (operator === "=" &&
      !/^[,)]/.test(text.charAt(end)) &&
      (isConstant || IN_SETTINGS.test(before) || (startsLine && isLast))) ||
    (isMapping && (isConstant || /-/.test(name) || /^[a-z]+$/.test(value)) && isLast) ||
    /^(?:-H|--header) ["']$/.test(before.slice(before.lastIndexOf(" -") + 1)) ||
    (startsLine && operator.includes("?=")) ||
    (startsLine &&
      endsLine &&
      (isMapping ? YAML_PARENT : INI_SECTION).test(text.slice(Math.max(0, at - 600), at)));
  // A YAML alias or tag, a member, a call.
  const isCode =
    /^[*&!][a-z_-]+$|^![A-Z][a-z]+$|^[a-z_]+(?:\.[a-z_]\w*)*[([].*[)\]],?$|^[A-Za-z_]+[([]["']/i.test(value);
  const isMember = /^[a-z_]+(?:\.[a-z_]+)+\W?$|[,;([{]$/i.test(value) && !isData;
  if (isText && !isCode && !isMember) return [{ value, start: at, bar }];
  const least = isCode || /^<[^/]/.test(text.slice(end, end + 2)) ? undefined : barOfUnquoted(value);
  if (least === undefined) return [];
  // In a sentence, the word after a colon is only the next word.
  const inProse = !endsLine && /^ [a-z]/i.test(text.slice(end, end + 2)) && operator !== "=";
  return [
    { value: value.replace(/[,;)}]+$/, ""), start: at, bar: Math.max(bar, inProse ? Bar.generated : least) },
  ];
}

const DIRECTIVE =
  /(?:^|[\s#+-])(?:ENV|[sS]et[eE]nv|setx|set(?: -\w+)?|define|SET|config|\w+_param|\w+_header) +\$?$|(?:\(def(?:var|parameter|ine)? |[{\s]:|set\(|^\s*@)$/;
const NETRC = /(?:machine\s+\S+|default(?=\s+login))\s+(?:login\s+\S+\s+)?password\s+$/;
const FILLER =
  /^(?:to|and|or|is|for|in|if|as|with|the|flag|option|argument|parameter|value|when|was|will|must|can|instead|requires?|not|are|from|on|but|also|only|that|which|with|without|has|now|should)\W?$/;

/** `--password x`, `ENV PASSWORD x`, `#define PASSWORD "x"`, `requirepass x`, `WITH PASSWORD 'x'` */
export function afterSpace(mention: Mention, at: number): Literal[] {
  const { text, name, before, bar } = mention;
  const isOption = /(?:^|[\s"'[])--?$/.test(before);
  const isDirective = DIRECTIVE.test(before);
  const startsLine = /^[\s\d|+-]*$/.test(before);
  // In a script or a configuration file, and not in its comments or messages.
  const isCommand =
    mention.inData && bar === Bar.any && !/[#"']|: |\/\/ |\becho /.test(before.replace(/["'][\w:]*$/, ""));
  const string = stringAt(text, at + (/^[NEL@]["']/.test(text.slice(at, at + 2)) ? 1 : 0));
  if (string) {
    if (text[at] === "`" && !isOption) return [{ ...string, bar: Math.max(bar, Bar.generated) }];
    const endsString = text[mention.end] === " " && isOpen(before, text.charAt(string.start - 1));
    if (endsString && !/^\w/.test(string.value)) return [];
    const isBound =
      isOption ||
      isDirective ||
      isCommand ||
      startsLine ||
      /\b(?:with|encrypted|login|user \S+|role \S+) $/i.test(before);
    return [{ ...string, bar: Math.max(bar, isBound ? Bar.any : Bar.generated) }];
  }
  if (name === "password" && NETRC.test(text.slice(Math.max(0, at - 300), at)))
    return [{ value: readAt(WORD, text, at)?.[0] ?? "", start: at, bar }];
  // In `kubectl get secret db` the next word is a name.
  const takesWord = isCommand && !/^(?:secret|token|pass) +$/.test(text.slice(mention.end - name.length, at));
  if (!isOption && !isDirective && !startsLine && !takesWord) return [];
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
