import { Bar } from "./names.ts";

/** One mention of a secret's name. */
export interface Mention {
  text: string;
  path: string;
  name: string;
  /** The line up to the name, or the last of a long one. */
  before: string;
  end: number;
  bar: number;
  /** In this file an unquoted word is text, never a variable. */
  inData: boolean;
}

/** Text that may be a secret, and what it must look like to be one. */
export interface Literal {
  value: string;
  start: number;
  bar: number;
}

/** The match of a sticky pattern that starts exactly at `at`. */
export function readAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Tests a character's code against a class of ASCII characters, faster than the pattern itself does. */
export function characterClass(pattern: RegExp): (code: number) => boolean {
  const table = Uint8Array.from({ length: 128 }, (_, code) =>
    Number(pattern.test(String.fromCharCode(code))),
  );
  return (code) => code < 128 && table[code] === 1;
}

/** The second kind is a string inside a string, as in a JSON log. */
const STRING =
  /("""|'''|["'`])((?:(?!\1)[^\\\r\n]|\\.|(?<=[^'])''(?=\w)){0,4000})\1|(\\["'])([^\r\n]{0,400}?)\3/y;

export function stringAt(
  text: string,
  at: number,
): { value: string; start: number; end: number } | undefined {
  const match = readAt(STRING, text, at);
  if (!match) return undefined;
  const quote = match[1] ?? match[3] ?? "";
  return { value: match[2] ?? match[4] ?? "", start: at + quote.length, end: at + match[0].length };
}

/** What turns a string into another type and leaves it the same secret, and the prefixes of `b"…"` and `@"…"`. */
const WRAPPING =
  /(?:[\s([&]|new |TextEncoder\(\)\.|<string>|\(\) => |lambda: |\$\(echo (?:-n )?|\w+Controller\(text: |\/\*[^*]*\*\/|~?(?:[\w.:]*(?:Secret(?:Str|Bytes|String)?|Str(?:ing)?|Some|[oO]f|from|[bB]ytes?|[eE]ncode|[dD]ecode(?:String)?|Ptr|Text|TEXT|freeze|sensitive|crypt|[hH]ash|md5|MD5|PASSWORD)(?:::new|\.new)?|_T|F|atob|btoa|str|ref|useState(?:<\w+>)?)\(|\[\]byte\(|\[\]string\{|ConvertTo-SecureString (?:-String )?)*(?:[a-zA-Z]{1,2}8?#*|[@$])?$/
    .source;
const DIRECT = new RegExp(`^${WRAPPING}`);
const FALLBACK = new RegExp(
  String.raw`(?:\|\||\?\?|\?:|\bor\b|\belse\b|(?:[oO]r_?(?:[eE]lse|[dD]efault)|unwrap_or)\((?:\|_?\||\(\) ->)?|\b[dD]efault(?:_?[vV]alue|To)?\s?[=:( ]|(?:[eE]nv\w*|\bget\w*|fetch|config|coalesce|COALESCE|lookup)\([^()]{1,80},|\bField\()${WRAPPING}`,
);
/** The next string of a list, or of a value that is written in parts. */
const CONTINUATION = /^[\s\\]*[+.,]?\s*[a-z]?$/;
const PLAIN = /[^"'`()[\]{},;\n\\#]*/y;
const GOES_ON = /\s*(?:\|\||\?|\.\w|\+ |: )/y;
const MAX_EXPRESSION = 300;

/**
 * The strings in the expression that starts at `from`. One that is the value, or stands in for it, keeps `bar`.
 * Any other, such as the prompt in `password = input("Password: ")`, must look generated.
 */
export function stringsInExpression(text: string, from: number, bar: number, isArguments = false): Literal[] {
  const found: Literal[] = [];
  let [at, depth, afterValue] = [from, 0, -1];
  const window = text.slice(0, from + MAX_EXPRESSION);
  while (at < from + MAX_EXPRESSION) {
    at += readAt(PLAIN, window, at)?.[0].length ?? 0;
    const char = text.charAt(at);
    if (char === "") break;
    if (`"'\`\\`.includes(char)) {
      const string = stringAt(text, at);
      if (!string) break;
      const before = text.slice(from, at);
      if (depth > 0 && text.startsWith(" =>", string.end)) break;
      const isValue =
        afterValue < 0 ? !isArguments && DIRECT.test(before) : CONTINUATION.test(text.slice(afterValue, at));
      const isBranch = depth === 0 && !isArguments && /\s[?:]\s+$/.test(before);
      const isBound = isValue || isBranch || FALLBACK.test(before.slice(-120));
      const least = isBound ? (afterValue < 0 ? Bar.any : Bar.mixed) : Bar.generated;
      if (isBound || !isArguments) found.push({ ...string, bar: Math.max(bar, least) });
      at = string.end;
      if (isValue) afterValue = at;
      // In `password="a" title="b"` the value has ended.
      if (
        isValue &&
        depth === 0 &&
        /^[ \t]*[\w<>/-]/.test(text.slice(at, at + 4)) &&
        !text.startsWith(" if ", at)
      )
        break;
      continue;
    }
    if (char === "(" || char === "[") depth++;
    else if (char === "{") {
      if (!text.startsWith("[]string", at - 8)) break;
      depth++;
    } else if (")]}".includes(char)) {
      if (--depth < 0) break;
    } else if (char === "#") {
      if (text[at - 1] !== "r") break;
    } else if (char === ";" || (depth === 0 && !isArguments && (char === "," || !readAt(GOES_ON, text, at))))
      break;
    at++;
  }
  return found;
}

/** Whether a string with this quote is still open at the end of `line`. */
export const isOpen = (line: string, quote: string) => line.split(quote).length % 2 === 0;
