import type { Snapshot } from "../../../context/index/snapshot.ts";
import { plainSource } from "../../../context/structure/source.ts";
import { escapeRegExp } from "../../../text/glob.ts";
import { memoized } from "../../../text/memoized.ts";
import { type Catalog, catalogsOf, isCatalog, isFrameworkKey, withoutPlural } from "./catalog.ts";
import { keyCalls, mayTranslate, TRANSLATE, TRANSLATE_NAMES } from "./key-calls.ts";

/** Past this many files to search, a key counts as used. */
const MAX_FILES = 5000;
const SIBLINGS_SAMPLED = 20;

const QUOTE = "[\"'\\x60]";
/** Where a string ends or a value is spliced into it. */
const BREAK = `(?:${QUOTE}|[$#%{])`;
const SCOPE = String.raw`(?:Translations?|FixedT|I18n|keyPrefix|[pP]refix|scope|namespace|read)\b[^\n]{0,60}?[:"'\x60]`;
const COMPUTED_CALL = new RegExp(String.raw`${TRANSLATE}(?:[\w$(\[]|\x60\$\{|"#\{)`);

interface Translators {
  texts: string[];
  literalKeys: Set<string>;
}

async function readTranslators(snapshot: Snapshot): Promise<Translators | undefined> {
  const paths = [...new Set(TRANSLATE_NAMES.flatMap(snapshot.filesWith))].filter(mayTranslate);
  if (paths.length > MAX_FILES) return undefined;
  const files = [...(await snapshot.read(paths))];
  const calls = files.flatMap(([path, text]) => keyCalls(plainSource(path, text)));
  return { texts: files.map(([, text]) => text), literalKeys: new Set(calls.map(({ key }) => key)) };
}
const translatorsOf = memoized(readTranslators, new WeakMap<Snapshot, Promise<Translators | undefined>>());

/** True only when no code names the key, or could build it. */
export async function isUnused(snapshot: Snapshot, catalog: Catalog, key: string): Promise<boolean> {
  const translators = await translatorsOf(snapshot);
  if (
    !translators ||
    isFrameworkKey(key) ||
    translators.literalKeys.has(key) ||
    !/^[A-Za-z][\w.-]*$/.test(key)
  )
    return false;
  const { texts, literalKeys } = translators;

  const others = [...new Set([...catalog.keys()].map(withoutPlural))].filter((other) => other !== key);
  const groupOf = (name: string) => name.slice(0, name.lastIndexOf(".") + 1);
  const siblings = others.filter((other) => groupOf(other) === groupOf(key)).slice(0, SIBLINGS_SAMPLED);
  // A catalog that no call names is read in some other way.
  if (!others.some((other) => literalKeys.has(other))) return false;
  // A computed key can be anything, but not likely one of a group that is otherwise named in full.
  const isNamedGroup =
    key.includes(".") && siblings.length > 0 && siblings.every((other) => literalKeys.has(other));
  if (!isNamedGroup && texts.some((text) => COMPUTED_CALL.test(text))) return false;

  const parts = key.split(".");
  const holders = new Set([key, parts[0] ?? "", parts.at(-1) ?? ""].flatMap(snapshot.filesWith));
  if (holders.size > MAX_FILES) return false;
  const { primary } = await catalogsOf(snapshot);
  const files = [
    ...(await snapshot.read([...holders].filter((path) => primary.has(path) || !isCatalog(path)))),
  ];
  const [use, link] = [
    usePattern(key),
    new RegExp(String.raw`(?:@[.\w]*:[({']*|\$t\((?:[\w-]+:)?)${escapeRegExp(key)}`),
  ];
  return (
    !files.some(([path, text]) => (primary.has(path) ? link : use).test(text)) &&
    !texts.some((text) => use.test(text))
  );
}

/** The key in full, or a start or an end of it in a place where code could supply the rest. */
function usePattern(key: string): RegExp {
  const ways = [
    String.raw`${key.includes(".") ? String.raw`(?<![\w-])` : `(?:${QUOTE}|[.:{])`}${escapeRegExp(key)}(?![\\w-])`,
  ];
  for (const { index: at, 0: joint } of key.matchAll(/[._-]|(?<=[a-z])(?=[A-Z\d])/g)) {
    const [start, end] = [escapeRegExp(key.slice(0, at)), escapeRegExp(key.slice(at + joint.length))];
    const isSpecific = key.slice(0, at).includes(".");
    ways.push(
      // `cart.${state}` and "cart." + state
      `(?:${QUOTE}|[:}.])${start}${joint ? escapeRegExp(joint) + BREAK : String.raw`(?:[$#%{]|${QUOTE}\s*\+)`}`,
      // `${page}.title`, and a key that is relative to its view
      String.raw`(?:\}|%s${joint ? `|${QUOTE}` : ""})${escapeRegExp(joint)}${end}${QUOTE}`,
      // A whole group, a context form's stem, or a scope for shorter keys
      String.raw`(?:${isSpecific ? `${QUOTE}|:|` : ""}${TRANSLATE}${QUOTE}(?:[\w-]+:)?|${SCOPE})${start}(?:${QUOTE}|\s*[,)\]])`,
    );
  }
  return new RegExp(ways.join("|"));
}
