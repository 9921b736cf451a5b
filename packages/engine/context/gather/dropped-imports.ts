import { linesOf } from "../../change/hunks.ts";
import { stemOf } from "../../text/paths.ts";
import type { Candidate } from "../candidate.ts";
import { resolveImport } from "../imports/resolve.ts";
import { namedIn } from "../links/definers.ts";
import { linesAround } from "../structure/boundaries.ts";
import { isImportLine, referencesTo } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import type { Import } from "../structure/structure.ts";
import type { Edit } from "./edit.ts";

const IMPORT_WORD = /\b(?:import|require\w*|include\w*|use|using)\b/;
const MAX_NAMES = 200;
const MAX_USES = 3;

/** Of a package with many files, each is taken to declare the type that it is named after. */
async function namesFrom(sources: Sources, path: string, binding: Import): Promise<string[]> {
  if (binding.local !== "*") return [binding.local];
  const files = await resolveImport(sources, path, binding);
  const module = files.length === 1 ? await sources.outlined(files[0] ?? "") : undefined;
  return module?.exports.map(({ name }) => name) ?? files.map(stemOf);
}

async function orphanedUses(sources: Sources, { file, source }: Edit): Promise<Candidate[]> {
  const touchesImports = linesOf(file.hunks, "removed").some(
    ({ text, newLine }) =>
      IMPORT_WORD.test(text) || isImportLine(source, newLine) || isImportLine(source, newLine - 1),
  );
  if (!touchesImports || !source.language || file.status === "removed") return [];
  const old = await sources.oldSide(file);
  const keyOf = ({ local, from }: Import) => (local === "*" ? `* ${from}` : local);
  const kept = new Set(source.imports.map(keyOf));
  const dropped = old.imports.filter((binding) => !kept.has(keyOf(binding)));
  const names = (await Promise.all(dropped.map((binding) => namesFrom(sources, file.path, binding)))).flat();

  return [...new Set(names)]
    .filter(
      (name) =>
        !kept.has(name) && namedIn(source, name).every(({ definition }) => definition.scope !== "top"),
    )
    .slice(0, MAX_NAMES)
    .flatMap((name) =>
      referencesTo(source, name)
        .filter(({ receiver, line }) => receiver === undefined && !isImportLine(source, line))
        .slice(0, MAX_USES)
        .map(
          ({ line }): Candidate => ({
            source,
            ...linesAround(source, line, 2),
            signal: "symbolUsage",
            strength: 1,
            urgent: true,
            reason: `still uses ${name}, whose import was removed`,
            serves: [file.path],
          }),
        ),
    );
}

/** Where a changed file goes on using a name that it no longer imports. */
export async function gatherDroppedImports(sources: Sources, edits: Edit[]): Promise<Candidate[]> {
  return (await Promise.all(edits.map((edit) => orphanedUses(sources, edit)))).flat();
}
