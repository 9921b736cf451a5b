import { posix } from "node:path";
import type { Snapshot } from "../../../context/index/snapshot.ts";
import {
  type Catalog,
  catalogsOf,
  isCatalog,
  isFrameworkKey,
  parseCatalog,
  withoutPlural,
} from "./catalog.ts";

const HOLDS_TRANSLATIONS = /i18n|l10n|intl|locale|lang|translation|messages|\.(po|xlf|xliff|resx|arb|ftl)$/i;

/** Also under a prefix that the caller's scope supplies, as a group of messages, or in plural or context forms. */
export function defines(catalog: Catalog, key: string): boolean {
  if (catalog.has(key)) return true;
  for (const defined of catalog.keys()) {
    if (!defined.includes(key)) continue;
    if (`.${withoutPlural(defined)}.`.includes(`.${key}.`) || `.${defined}`.includes(`.${key}_`)) return true;
  }
  return false;
}

/** Some frameworks start a key with its file's name. */
function definesIn(path: string, catalog: Catalog, key: string): boolean {
  const prefix = `${posix.parse(path).name}.`;
  return (
    defines(catalog, key) ||
    (key.includes(prefix) && defines(catalog, key.slice(key.indexOf(prefix) + prefix.length)))
  );
}

/** True too when that cannot be known. */
export async function isInPrimary(snapshot: Snapshot, key: string): Promise<boolean> {
  const { primary, whole } = await catalogsOf(snapshot);
  return (
    !whole || isFrameworkKey(key) || [...primary].some(([path, catalog]) => definesIn(path, catalog, key))
  );
}

/** Messages written as an object in code, or in a component's own block. */
export function isInline(text: string, key: string): boolean {
  return new RegExp(String.raw`(?<![\w$-])${key.split(".").at(-1)}(_\w+)?["']?\s*(:|=>)`).test(text);
}

/** Whether a translation, or a catalog in a format that is not parsed, may define the key. */
export async function mayBeElsewhere(
  snapshot: Snapshot,
  key: string,
  counts: (path: string) => boolean,
): Promise<boolean> {
  const last = key.slice(key.lastIndexOf(".") + 1);
  const holders = [last, `${last}_other`].flatMap(snapshot.filesWith);
  const texts = await snapshot.read(holders.filter((path) => HOLDS_TRANSLATIONS.test(path) && counts(path)));
  return [...texts].some(([path, text]) => {
    if (/\.([cm]?[jt]sx?|vue|svelte|py|rb|php)$/.test(path)) return isInline(text, key);
    const catalog = isCatalog(path) && parseCatalog(path, text);
    return !catalog || definesIn(path, catalog, key);
  });
}
