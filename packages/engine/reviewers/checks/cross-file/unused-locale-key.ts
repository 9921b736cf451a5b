import type { ChangedFile } from "../../../change/change.ts";
import { linesOf } from "../../../change/hunks.ts";
import { parseSource } from "../../../context/structure/source.ts";
import { uniqueBy } from "../../../text/group-by.ts";
import type { Check, CheckFinding, CheckInput } from "../check.ts";
import { type Catalog, catalogsOf, isCatalog, oldCatalog, withoutPlural } from "./catalog.ts";
import { hasKeyCall, keyCalls, mayTranslate } from "./key-calls.ts";
import { isUnused } from "./key-uses.ts";

interface Suspect
  extends Pick<CheckFinding, "path" | "side" | "line" | "title" | "explanation" | "suggestion"> {
  key: string;
  catalog: Catalog;
}

/** A change with more is an import of translations or a sweep, where a comment for each key helps nobody. */
const MAX_FINDINGS = 10;
const MAX_SUSPECTS = 300;

const ABOUT = {
  severity: "minor",
  category: "i18n",
  impact: "Text that no user sees is still translated and shipped.",
} as const;

export const unusedLocaleKey: Check = {
  name: "unused-locale-key",
  reads: "repository",
  async run(input) {
    const perFile = input.files.map((file) =>
      isCatalog(file.path) ? addedKeys(input, file) : droppedKeys(input, file),
    );
    const suspects = (await Promise.all(perFile)).flat().slice(0, MAX_SUSPECTS);
    const findings: CheckFinding[] = [];
    for (const { key, catalog, ...suspect } of uniqueBy(suspects, ({ key }) => key)) {
      if (findings.length === MAX_FINDINGS) break;
      if (await isUnused(input.snapshot, catalog, key))
        findings.push({ ...ABOUT, ...suspect, endLine: suspect.line });
    }
    return findings;
  },
};

async function addedKeys({ files, snapshot }: CheckInput, { path }: ChangedFile): Promise<Suspect[]> {
  const { primary } = await catalogsOf(snapshot);
  const catalog = primary.get(path);
  if (!catalog) return [];
  // A key that moved here from another file is not new.
  const olds = files
    .filter((file) => primary.has(file.path) || (file.status === "removed" && isCatalog(file.path)))
    .map(oldCatalog);
  if (olds.includes(undefined)) return [];
  const known = new Set(olds.flatMap((old) => [...(old?.keys() ?? [])].map(withoutPlural)));
  return [...catalog]
    .map(([key, line]) => ({ key: withoutPlural(key), line }))
    .filter(({ key }) => !known.has(key))
    .map(({ key, line }) => ({
      key,
      catalog,
      path,
      side: "new",
      line,
      title: `Locale key \`${key}\` is never used`,
      explanation: `The change adds \`${key}\`, and no code uses it.`,
      suggestion: "Use the key where it was meant to appear, or remove it.",
    }));
}

async function droppedKeys({ snapshot }: CheckInput, file: ChangedFile): Promise<Suspect[]> {
  const oldText = file.oldLines.join("\n");
  if (file.deletions === 0 || !mayTranslate(file.oldPath) || !hasKeyCall(oldText)) return [];
  const { primary } = await catalogsOf(snapshot);
  if (primary.size === 0) return [];
  const removed = new Set(linesOf(file.hunks, "removed").map(({ oldLine }) => oldLine));
  const calls = keyCalls(await parseSource(file.oldPath, oldText)).filter(({ line }) => removed.has(line));
  return calls.flatMap(({ key, line }) =>
    [...primary]
      .filter(([, catalog]) => [key, `${key}_other`, `${key}.other`].some((form) => catalog.has(form)))
      .map(([catalogPath, catalog]) => ({
        key,
        catalog,
        path: file.path,
        side: "old",
        line,
        title: `Locale key \`${key}\` is left behind`,
        explanation: `This was the last use of \`${key}\`, which \`${catalogPath}\` still defines.`,
        suggestion: "Remove the key from the locale files.",
      })),
  );
}
