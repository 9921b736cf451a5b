import type { ChangedFile } from "../../../change/change.ts";
import { linesOf } from "../../../change/hunks.ts";
import type { Snapshot } from "../../../context/index/snapshot.ts";
import { sourcesOf } from "../../../context/structure/sources.ts";
import type { Check, CheckFinding } from "../check.ts";
import { catalogsOf, isCatalog, oldCatalog, withoutPlural } from "./catalog.ts";
import { hasKeyCall, keyCalls, mayTranslate } from "./key-calls.ts";
import { defines, isInline, isInPrimary, mayBeElsewhere } from "./key-definitions.ts";
import { listSites, type Site } from "./sites.ts";

const MAX_CALLERS = 50;

const ABOUT = {
  severity: "major",
  category: "i18n",
  impact: "Users see the raw key, or an error, in place of the text.",
} as const;

export const undefinedLocaleKey: Check = {
  name: "undefined-locale-key",
  reads: "repository",
  async run({ files, snapshot }) {
    const found = files.map((file) =>
      isCatalog(file.oldPath) ? removedWhileUsed(snapshot, file) : newlyUsed(snapshot, file),
    );
    return (await Promise.all(found)).flat();
  },
};

async function newlyUsed(
  snapshot: Snapshot,
  { path, hunks, newLines }: ChangedFile,
): Promise<CheckFinding[]> {
  if (!mayTranslate(path) || !hasKeyCall(newLines.join("\n"))) return [];
  const { primary } = await catalogsOf(snapshot);
  const source = primary.size > 0 && (await sourcesOf(snapshot).parsed(path));
  if (!source) return [];
  const catalogs = [...primary.values()];
  const calls = keyCalls(source);
  // Without a sign that these catalogs serve this file, its `t` may be anything.
  const isServed = (key: string) =>
    (key.includes(".") && catalogs.some((catalog) => defines(catalog, key.slice(0, key.indexOf("."))))) ||
    (/^[a-z]/.test(key) && calls.some((call) => catalogs.some((catalog) => defines(catalog, call.key))));

  const added = new Set(linesOf(hunks, "added").map(({ newLine }) => newLine));
  const findings = new Map<string, CheckFinding>();
  for (const { key, line, hasFallback } of calls) {
    if (!added.has(line) || hasFallback || findings.has(key)) continue;
    if ((await isInPrimary(snapshot, key)) || !isServed(key) || isInline(source.text, key)) continue;
    if (await mayBeElsewhere(snapshot, key, (other) => other !== path)) continue;
    findings.set(key, {
      ...ABOUT,
      path,
      side: "new",
      line,
      endLine: line,
      title: `Locale key \`${key}\` is not defined`,
      explanation: `No locale file defines \`${key}\`.`,
      suggestion: "Add the key to the locale files, or correct its spelling.",
    });
  }
  return [...findings.values()];
}

async function removedWhileUsed(snapshot: Snapshot, file: ChangedFile): Promise<CheckFinding[]> {
  const now = (await catalogsOf(snapshot)).primary.get(file.path);
  if (!now || file.deletions === 0) return [];
  const removed = [...(oldCatalog(file) ?? [])].filter(([key]) => !now.has(key));
  const lines = new Map(removed.toReversed().map(([key, line]) => [withoutPlural(key), line]));
  const findings = await Promise.all(
    [...lines].map(async ([key, line]): Promise<CheckFinding[]> => {
      const sites = (await isInPrimary(snapshot, key)) ? [] : await callsOf(snapshot, key);
      if (sites.length === 0 || (await mayBeElsewhere(snapshot, key, (path) => !isCatalog(path)))) return [];
      const title = `Locale key \`${key}\` was removed, but is still used`;
      const explanation = `\`${key}\` is still used at ${listSites(sites)}.`;
      const suggestion = "Keep the key, or update those uses.";
      return [
        { ...ABOUT, path: file.path, side: "old", line, endLine: line, title, explanation, suggestion },
      ];
    }),
  );
  return findings.flat();
}

async function callsOf(snapshot: Snapshot, key: string): Promise<Site[]> {
  const paths = snapshot.filesWith(key).filter(mayTranslate).slice(0, MAX_CALLERS);
  const sources = await Promise.all(paths.map(sourcesOf(snapshot).parsed));
  return sources.flatMap((source) =>
    source
      ? keyCalls(source)
          .filter((call) => call.key === key && !call.hasFallback)
          .map(({ line }) => ({ path: source.path, line }))
      : [],
  );
}
