import { visit } from "jsonc-parser";
import { isMap, isScalar, LineCounter, parseDocument } from "yaml";
import type { ChangedFile } from "../../../change/change.ts";
import { fileType } from "../../../change/file-type.ts";
import type { Snapshot } from "../../../context/index/snapshot.ts";
import { splitLines } from "../../../text/lines.ts";
import { memoized } from "../../../text/memoized.ts";

/** Each message's dotted key, and the line that defines it. */
export type Catalog = Map<string, number>;

const FOLDER = /(?:^|\/)(?:locales?|i18n|l10n|langs?|languages|translations?|messages)\//i;
const LOCALE = /(?:^|[/._-])([a-z]{2})(?:[-_](?:[A-Z][a-z]{3}|[A-Za-z]{2}|\d{3})){0,2}(?=[/.])/;
const BUNDLE = /(?:^|\/)messages(?:_([a-z]{2})\w*)?\.properties$/i;

/** The language of a file of translations, such as `locales/en.json` or `i18n/pt-BR/cart.yml`. */
export function languageOfCatalog(path: string): string | undefined {
  if (!/\.(jsonc?|ya?ml|properties)$/.test(path)) return undefined;
  const bundle = BUNDLE.exec(path);
  if (bundle) return bundle[1] ?? "en";
  const folder = FOLDER.exec(path);
  const below = folder ? path.slice(folder.index + folder[0].length) : "";
  return /(?:^|[/._-])en(?:[-_][A-Za-z]{2})?[/.]/.test(below) ? "en" : LOCALE.exec(below)?.[1];
}

/** `undefined` for a file whose keys cannot all be known. */
export function parseCatalog(path: string, text: string): Catalog | undefined {
  if (path.endsWith(".properties")) return propertyKeys(text);
  return /\.ya?ml$/.test(path) ? yamlKeys(text) : jsonKeys(text);
}

function jsonKeys(text: string): Catalog | undefined {
  const keys: Catalog = new Map();
  let isValid = text.trimStart().startsWith("{");
  visit(
    text,
    {
      onLiteralValue(_value, _offset, _length, line, _column, pathOf) {
        const path = pathOf();
        const end = path.findIndex((part) => typeof part === "number");
        const key = path.slice(0, end < 0 ? undefined : end).join(".");
        if (!keys.has(key)) keys.set(key, line + 1);
      },
      onError() {
        isValid = false;
      },
    },
    { allowTrailingComma: true },
  );
  return isValid ? keys : undefined;
}

function yamlKeys(text: string): Catalog | undefined {
  const lineCounter = new LineCounter();
  const { contents, errors } = parseDocument(text, { lineCounter, uniqueKeys: false });
  // A merge brings in keys from elsewhere.
  if (errors.length > 0 || !isMap(contents) || /:\s+\*\w+\s*$/m.test(text)) return undefined;
  const keys: Catalog = new Map();
  const walk = (node: unknown, path: string[], offset: number) => {
    if (!isMap(node)) return void keys.set(path.join("."), lineCounter.linePos(offset).line);
    for (const { key, value } of node.items) {
      if (isScalar(key)) walk(value, [...path, String(key.value)], key.range?.[0] ?? 0);
    }
  };
  // Rails puts everything under the locale's name.
  const [root, ...others] = contents.items;
  const isWrapped = others.length === 0 && /^[a-z]{2}([-_]\w+)?$/.test(String(root?.key));
  walk(isWrapped ? root?.value : contents, [], 0);
  return keys;
}

function propertyKeys(text: string): Catalog {
  const keys: Catalog = new Map();
  splitLines(text).forEach((line, at, lines) => {
    const key = /^\s*([^#!\s=:][^\s=:]*)/.exec(line)?.[1];
    if (key && !lines[at - 1]?.endsWith("\\")) keys.set(key, at + 1);
  });
  return keys;
}

const PLURAL = /[._](?:zero|one|two|few|many|other|plural|\d+)$/;

/** The key as code writes it: a plural's forms share one. */
export const withoutPlural = (key: string) => key.replace(PLURAL, "");

/** Keys that a framework defines or looks up by itself. */
export function isFrameworkKey(key: string): boolean {
  return /^(?:active\w+|attributes|date|datetime|time|number|helpers|support|errors\.(?:messages|format)|devise|simple_form|enumerize|ra|\$vuetify|javax?|jakarta|org|typeMismatch|Not[A-Z]\w+|Size|Pattern)\.|\.subject$/.test(
    key,
  );
}

export const isCatalog = (path: string) => languageOfCatalog(path) !== undefined && fileType(path) !== "test";

interface Catalogs {
  /** Of one language, English where there is one: the others translate it and may lag behind. */
  primary: Map<string, Catalog>;
  /** False when one of them could not be parsed. */
  whole: boolean;
}

async function readCatalogs(snapshot: Snapshot): Promise<Catalogs> {
  const all = snapshot.paths.filter(isCatalog);
  const largest = all.toSorted((a, b) => snapshot.sizeOf(b) - snapshot.sizeOf(a))[0] ?? "";
  const language = all.some((path) => languageOfCatalog(path) === "en") ? "en" : languageOfCatalog(largest);
  const texts = await snapshot.read(all.filter((path) => languageOfCatalog(path) === language));
  const primary = new Map<string, Catalog>();
  for (const [path, text] of texts) {
    const catalog = parseCatalog(path, text);
    if (catalog) primary.set(path, catalog);
  }
  return { primary, whole: primary.size === texts.size };
}

export const catalogsOf = memoized(readCatalogs, new WeakMap<Snapshot, Promise<Catalogs>>());

/** A changed catalog as it was. */
export function oldCatalog({ status, oldPath, oldLines }: ChangedFile): Catalog | undefined {
  return status === "added" ? new Map() : parseCatalog(oldPath, oldLines.join("\n"));
}
