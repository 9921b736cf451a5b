import { folderOf, stemOf } from "../../text/paths.ts";
import { nearestFirst, neighbourhoodOf, proximity } from "../imports/proximity.ts";
import { receiverBefore, wordOffsets } from "../structure/references.ts";
import { type Sources, withinBytes } from "../structure/sources.ts";
import { clearlyDefines, codeWith, filesWhere, filesWith } from "./definers.ts";
import { linkName } from "./name.ts";
import { typeOfLinks, UNKNOWN } from "./types.ts";
import type { Reach, Target } from "./usages.ts";
import { isDistinctive, isStandard, resemblance } from "./words.ts";

/** Callers can break, whereas the users of a type or value mostly show how it is used. */
const MAX_FILES = { unhinted: 16, uncalling: 4 };
/** Read for each target in search of its instances, or of the users of its aliases. */
const MAX_EXTRA_BYTES = 400_000;
const MAX_NAMES = 12;
const MAX_ALIAS_FILES = 100;
/** A word in more files than this says nothing about any of them. */
const COMMON_WORD_FILES = 2000;

/** The word that an import of this file must hold. */
const moduleWord = (path: string) =>
  /\w*$/.exec(/^(?:index|__init__|mod)$/.test(stemOf(path)) ? folderOf(path) : stemOf(path))?.[0] ?? "";

const isDefaultExport = ({ source, definition }: Target) =>
  source.exports.some(({ name, local }) => name === "default" && local === definition.name);

/** The name in `export const store = …`, `var Default = …`, `def get_store(…` or `export default …`. */
const TOP_LEVEL_NAME =
  /^(?:(?:export|pub|async|const|let|var|static|function|func|def|fn) )*(?!class |type |interface |import |from |use |impl )([\w$.]+)(?: [\w*.]+$| ?[:=(]| new )/;

/** The top-level names whose declarations mention a class: its shared instances and their accessors. */
async function instancesOf(sources: Sources, { source }: Target, owner: string): Promise<string[]> {
  const holders = owner === "default" ? [] : nearestFirst(codeWith(sources, owner, source.path), source.path);
  const found = [...withinBytes(sources, holders, MAX_EXTRA_BYTES)].map(async (path) => {
    const text = (await sources.text(path)) ?? "";
    return wordOffsets(text, owner).flatMap((at) => {
      const line = text.slice(text.lastIndexOf("\n", at) + 1, at + owner.length);
      const name = line.length < 300 ? TOP_LEVEL_NAME.exec(line)?.[1] : undefined;
      // As a parameter's type, the class is something that the function takes.
      const isParameter = /^[^=]*\([^)]*$/.test(line);
      if (!name || name === "func" || isParameter) return [];
      return /^(?:default|module\.exports)$/.test(name) ? moduleWord(path) : name;
    });
  });
  // An accessor with no return type may not mention the class at all.
  const accessors = source.definitions.filter(
    ({ scope, kind, name }) => scope === "top" && kind === "function" && resemblance(name, owner) > 0.6,
  );
  const own = owner === "default" ? [moduleWord(source.path)] : [];
  const names = [...own, ...(await Promise.all(found)).flat(), ...accessors.map(({ name }) => name)];
  return [...new Set(names)].slice(0, MAX_NAMES);
}

/** For a member: its owner with the supertypes, and the shared instances. */
export async function ownersOf(
  sources: Sources,
  target: Target,
): Promise<Pick<Reach, "owners" | "type" | "instances">> {
  const { owner, scope } = target.definition;
  if (scope !== "member" || !owner) return { owners: [], type: UNKNOWN, instances: [] };
  const [type, instances] = await Promise.all([
    typeOfLinks(sources, await linkName(sources, target.source, owner)),
    instancesOf(sources, target, owner),
  ]);
  return { owners: owner === "default" ? [] : [...new Set([owner, ...type.lineage])], type, instances };
}

/** Files that hold one of the target's names, the most promising first. No request is made. */
export function possibleUsers(sources: Sources, target: Target, hints: string[]): string[] {
  const { path, exports } = target.source;
  const { name, scope } = target.definition;
  const renamed = exports.filter(({ local }) => scope === "top" && local === name).map((item) => item.name);
  const words = [name, ...renamed].map((word) => (word === "default" ? moduleWord(path) : word));
  const clues = hints.length > 0 ? hints : [moduleWord(path), /\w*$/.exec(folderOf(path))?.[0] ?? ""];
  const holders = new Set(words.flatMap((word) => codeWith(sources, word, path, clues)));
  const acquainted = new Set(
    clues.flatMap((clue) =>
      sources.snapshot.countWith(clue) > COMMON_WORD_FILES ? [] : filesWith(sources, clue),
    ),
  );
  const isNear = neighbourhoodOf(sources.snapshot, path);
  const isUnexported = target.source.language?.modules === "go" && /^[a-z_]/.test(name);
  // Far away, a common name is a use only in a file that also names its owner or module.
  return [...holders]
    .filter((other) => !isUnexported || folderOf(other) === folderOf(path))
    .filter((other) => isNear(other) || isDistinctive(name) || acquainted.has(other))
    .map((other) => ({ other, promise: proximity(other, path) + (acquainted.has(other) ? 1 : 0) }))
    .sort((a, b) => b.promise - a.promise)
    .map(({ other }) => other);
}

/** Spares parsing the many files that only import a name or use it as a type. */
const mayCall = (name: string, text: string) =>
  wordOffsets(text, name).some(
    (at) =>
      /^[.<>:]|[(<[`?!]$/.test(`${text[at - 1]}${text[at + name.length]}`) ||
      /(?:new |extends |@|class \w+(?:\(| : ))$/.test(text.slice(Math.max(0, at - 60), at)),
  );

/** Every script has a `main` of its own. Only with a module before it could the name mean another file's. */
const callsOnlyItsOwn = (name: string, text: string) => {
  const before = wordOffsets(text, name).map((at) => text.slice(Math.max(0, at - 30), at));
  return (
    before.some((words) => /(?:^|\n)(?:export )?(?:async )?(?:function|def|func) $/.test(words)) &&
    !before.some((words) => words.endsWith("."))
  );
};

/** What a file's imports call a top-level target. */
function aliasesIn(text: string, target: Target): string[] {
  const { name } = target.definition;
  const renamed = wordOffsets(text, name === "default" ? "" : name).map(
    (at) => /^ as ([\w$]+)/.exec(text.slice(at + name.length, at + name.length + 80))?.[1],
  );
  const word = isDefaultExport(target) ? moduleWord(target.source.path) : "";
  const defaults = wordOffsets(text, word)
    .filter((at) => /^(?:\/index)?(?:\.\w+)?["']/.test(text.slice(at + word.length, at + word.length + 16)))
    .map((at) => {
      const statement = text.slice(Math.max(0, at - 300), at);
      const binding =
        /(?:import ([\w$]+)(?:, \{[^}]*\})? from|default as ([\w$]+)[^}]*\} from|([\w$]+) = [^;"']*(?:require|import)\()\s*["'][^"']*$/;
      return binding.exec(statement)?.slice(1).find(Boolean);
    });
  return [...renamed, ...defaults].filter((alias) => alias !== undefined);
}

async function topLevelUsers(sources: Sources, target: Target, paths: string[]) {
  const { name } = target.definition;
  const { path, exports } = target.source;
  const texts = await Promise.all(paths.map(sources.text));
  const exported = exports.filter(({ local }) => local === name).map((item) => item.name);
  const aliases = [...new Set([...exported, ...texts.flatMap((text) => aliasesIn(text ?? "", target))])]
    .filter((alias) => alias !== name && alias !== "default")
    .slice(0, MAX_NAMES);
  // A file that imports a renamed re-export holds neither the target's name nor its module's.
  const further = aliases
    .filter((alias) => isDistinctive(alias) || sources.snapshot.countWith(alias) <= MAX_ALIAS_FILES)
    .flatMap((alias) => codeWith(sources, alias, path));
  const all = [
    ...paths,
    ...withinBytes(
      sources,
      further.filter((other) => !paths.includes(other)),
      MAX_EXTRA_BYTES,
    ),
  ];
  const callers = await filesWhere(sources, all, (text) =>
    [name, ...aliases].some((word) => mayCall(word, text) && !callsOnlyItsOwn(word, text)),
  );
  const others = paths.slice(0, target.gone ? undefined : MAX_FILES.uncalling);
  const home = all.filter((other) => other === path);
  return { users: [...new Set([...home, ...callers, ...others])], aliases, isSole: false };
}

/** Those of the paths that are worth parsing, judged by their text, and what that text adds to the target's reach. */
export async function likelyUsers(
  sources: Sources,
  target: Target,
  { owners, instances }: Pick<Reach, "owners" | "instances">,
  paths: string[],
): Promise<Pick<Reach, "aliases" | "isSole"> & { users: string[] }> {
  const { name, scope } = target.definition;
  if (scope !== "member") return topLevelUsers(sources, target, paths);
  // Without a dot, the name can only be another type's declaration.
  const needsDot = ["go", "python"].includes(target.source.language?.modules ?? "");
  const callers = await filesWhere(sources, paths, (text) =>
    needsDot
      ? wordOffsets(text, name).some((at) => receiverBefore(text, at).receiver !== undefined)
      : mayCall(name, text),
  );
  const elsewhere = isStandard(name) ? undefined : paths.filter((path) => path !== target.source.path);
  const isSole =
    !!elsewhere && (await filesWhere(sources, elsewhere, (text) => clearlyDefines(text, name))).length === 0;

  // Most calls of a method such as `get` are some other type's: begin with files that hint at this one.
  const hintsAtOwner = (text: string) =>
    owners.some((owner) => text.includes(owner)) ||
    instances.some((instance) => wordOffsets(text, instance).length > 0) ||
    wordOffsets(text, name).some((at) => {
      const { receiver = "" } = receiverBefore(text, at);
      return owners.some((owner) => resemblance(receiver, owner) > 0);
    });
  const hinting = await filesWhere(sources, callers, hintsAtOwner);
  // A Go method is called through interfaces that nothing ties to its type.
  const isOpen = isSole || isDistinctive(name) || target.source.language?.modules === "go";
  const unhinted = callers.slice(0, isOpen ? undefined : owners.length > 0 ? MAX_FILES.unhinted : 2);
  return { users: [...new Set([...hinting, ...unhinted])], aliases: [], isSole };
}
