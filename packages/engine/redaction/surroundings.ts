import { type Literal, type Mention, readAt, stringAt } from "./literals.ts";
import { Bar, secretName } from "./names.ts";
import { GUESSABLE, SECRET_WORD } from "./values.ts";

const VALUE_FIRST = new RegExp(
  [
    /(?:- value: ["']?|\bvalue=["'])([^\s"']+)["']?\s+(?:name|key)(?:: |=)["']?/,
    /"value": ?"([^\s"]+)",\s*"(?:name|key)": ?"/,
    /["']([^\s"']+)["'](?:\.equals\w*\(| [!=]==? |, for\w+: ?@?")/,
    /(?:DefaultValue|defaultValue ?= ?|Default)\(?"([^\s"]+)"\)\]?\s+(?:\w+ )+/,
    /default_value = "([^\s"]+)"[^\n]*\]\s+(?:pub )?/,
    /(?:echo|printf) (?:-n |'%s' )?["']?([^\s"']+)["']? ?(?:\|[^|\n]* -{0,2}|> ?[^\s]*)/,
  ]
    .map(({ source }) => `${source}$`)
    .join("|"),
  "d",
);
const AFTER_VALUE = /(?:name|key)"?(?:: ?|=)["']?$|equals\w*\($|["'] [!=]=|, for|echo |printf |string $/i;

/** `<add value="x" key="Password"/>`, `"x".equals(password)`, `echo x > password.txt` */
export function valueFirst({ text, name, before, end, bar }: Mention): Literal[] {
  const lineStart = end - name.length - before.length;
  const isUnderAttribute = text.slice(Math.max(0, lineStart - 4), lineStart).includes(")]");
  if (!isUnderAttribute && !AFTER_VALUE.test(before)) return [];
  const from = Math.max(0, end - 300);
  const groups = VALUE_FIRST.exec(text.slice(from, end - name.length))?.indices;
  const [start, stop] = groups?.slice(1).find(Boolean) ?? [];
  return start && stop ? [{ value: text.slice(from + start, from + stop), start: from + start, bar }] : [];
}

const OPENS_GROUP =
  /(?<=s)["']?(?:\]?(?:: [\w[\], ]{1,40})? ?[:=]>? ?(?:map\[string\]string)?(\{|\[)|[:\]](?=\r?\n))/iy;
const IN_BRACES = /\s*["']?([\w.@-]{1,60})["']? ?(?:=>|[:=]) *(?:(?=["'])|([^\n,}]{0,200})),?/y;
const ON_A_LINE = /[ \t]*\r?\n([ \t]*)["']?([\w.@-]{1,60})["']? ?[:=] *(?:(?=["'])|(\S{0,200}))/y;
const MAX_ENTRIES = 200;

/** The entries under a name in the plural: `passwords = {"admin": "x"}`, a YAML mapping, an INI section. */
export function entries({ text, name, before, end, inData }: Mention): Literal[] {
  const opening = readAt(OPENS_GROUP, text, end);
  const bar = opening && secretName(name.slice(0, -1))?.bar;
  if (!opening || bar !== Bar.any || /^tokens$/i.test(name)) return [];
  const found: Literal[] = [];
  const depth = text[end] === ":" ? before.length : -1;
  for (let at = end + opening[0].length, count = 0; count < MAX_ENTRIES; count++) {
    const entry = readAt(opening[1] ? IN_BRACES : ON_A_LINE, text, at);
    const [whole = "", ...groups] = entry ?? [];
    if (!entry || (!opening[1] && (groups.shift()?.length ?? 0) <= depth)) break;
    const [key, word] = groups;
    at += whole.length;
    const string = word === undefined ? stringAt(text, at) : undefined;
    const literal = string ?? (word && !opening[1] && { value: word, start: at - word.length });
    if (literal && secretName(`secret_${key}`))
      found.push({ ...literal, bar: string || inData ? bar : Bar.generated });
    if (string) at = string.end + Number(text[string.end] === ",");
  }
  return found;
}

const CELL = String.raw`"(?:[^"\n]|""){0,2000}"|'(?:[^'\n]|''){0,2000}'`;
const SQL_CELL = new RegExp(
  String.raw`\s*N?(${CELL}|(?:[^,()']|\((?:[^()]|\([^()]{0,80}\)){0,200}\)){0,200})\s*([,)])`,
  "yd",
);
const SQL_COLUMNS = /["`\]]?(?:,[\s\w,"`[\]]{0,2000})?\s{0,80}\)\s{0,80}VALUES\s{0,80}\(/iy;
const NEXT_ROW = /\s{0,80},\s{0,80}\(/y;

/** `INSERT INTO users (name, password) VALUES ('admin', 'x')` */
export function insertedValues({ text, end, bar }: Mention): Literal[] {
  if (!readAt(SQL_COLUMNS, text, end)) return [];
  let at = SQL_COLUMNS.lastIndex;
  const columns = text.slice(Math.max(0, end - 2000), end);
  const wanted = columns.slice(columns.lastIndexOf("(")).split(",").length - 1;
  const found: Literal[] = [];
  for (let column = 0, cell = readAt(SQL_CELL, text, at); cell; cell = readAt(SQL_CELL, text, at)) {
    const quote = cell[0].search(/["']/);
    const string = column++ === wanted && quote >= 0 && stringAt(text, at + quote);
    if (string) found.push({ ...string, bar });
    at += cell[0].length;
    if (cell[2] === ",") continue;
    if (!readAt(NEXT_ROW, text, at)) break;
    [at, column] = [NEXT_ROW.lastIndex, 0];
  }
  return found;
}

const MAX_HEADER = 2000;

/** A column of a CSV file, or of a table in Markdown or Gherkin. */
export function column({ text, path, before, end, bar }: Mention): Literal[] {
  const isCsv = end < MAX_HEADER && /\.[ct]sv$/i.test(path);
  if (!isCsv && !(/^\s*\|/.test(before) && readAt(/[^\n|]{0,40}\|/y, text, end))) return [];
  const above = text.slice(Math.max(0, end - MAX_HEADER), end).split("\n");
  const header = above.pop() ?? "";
  if (isCsv ? above.length > 0 : above.at(-1)?.includes("|")) return [];
  const mark = isCsv ? (/[,;\t|]/.exec(text.slice(0, MAX_HEADER))?.[0] ?? ",") : "|";
  const cell = `"(?:[^"\\n]|"")*"|[^${mark}"\\r\\n][^${mark}\\r\\n]*|`;
  const skipped = `(?:(?:${cell})[${mark}]){${header.split(mark).length - 1}}`;
  const row = new RegExp(`[^\\n]*\\n(?:${skipped} *["\`]?((?:[^${mark}\\r\\n]*[^${mark}\\s"\`])?))?`, "yd");
  const found: Literal[] = [];
  for (let at = end, next = readAt(row, text, at); next; next = readAt(row, text, at)) {
    const [value, start] = [next[1], next.indices?.[1]?.[0]];
    if (value !== undefined && start) found.push({ value, start, bar });
    else if (!isCsv) break;
    at = row.lastIndex;
  }
  return found;
}

const REST_OF_LINE = /[^\n]{0,160}/y;
const QUOTED = /(?<=(["']))[^\s"'`\\]{8,200}(?=\\?\1)/g;
const QUOTED_OR_BARE = new RegExp(
  `${QUOTED.source}|(?<=[ \\t])[^\\s"'\`=/:-][^\\s"'\`=/:]{7,200}(?=\\s|$)`,
  "g",
);
const SCRAMBLED =
  /(?<![\w./\\%$:+=@-])(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d]*(?![\w(/+=-]|[.:]\S)/g;

/** For a syntax that nothing else knows: what looks like a password on the same line as the name. */
export function onTheLine({ text, name, before, end, bar, inData }: Mention): Literal[] {
  if (bar !== Bar.any) return [];
  const from = end - name.length - before.length;
  const line = before + name + (readAt(REST_OF_LINE, text, end)?.[0] ?? "");
  if (!/\d/.test(line)) return [];
  return [...line.matchAll(inData ? QUOTED_OR_BARE : QUOTED), ...line.matchAll(SCRAMBLED)]
    .filter(({ 0: word, index }) => {
      const isWhole =
        !/\w/.test(text.charAt(from + index + word.length)) && (index > 0 || before.length < 100);
      return isWhole && !SECRET_WORD.test(word) && !GUESSABLE.test(word) && !/[/:{<[]/.test(word);
    })
    .map(({ 0: value, index }) => ({ value, start: from + index, bar: Bar.generated }));
}
