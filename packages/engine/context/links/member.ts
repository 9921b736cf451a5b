import { fileNameOf, stemOf } from "../../text/paths.ts";
import { neighbourhoodOf, proximity } from "../imports/proximity.ts";
import { type Reference, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { codeWith, definitionsIn, filesWhere, filesWith, type Link, typeOfFile } from "./definers.ts";
import { linkFactoryMember } from "./factory.ts";
import { linkExport, linkName, receiverModule } from "./name.ts";
import { clueAbout } from "./receiver.ts";
import { membersOf, type ReceiverType, receiverType, typeOfClue } from "./types.ts";
import { isDistinctive, isStandard, partsOfName, resemblance } from "./words.ts";

const MAX_SEARCHED_FILES = 24;
const MAX_PARSED_FILES = 3;
/** A name in more files is too common for a search among all of them. */
const MAX_HOLDERS = 200;
/** The chance that a call on an unknown type means the only method of that name in the repository. */
const SOLE_DEFINER = 0.6;
/** The chance that a static member of unknown type gives an instance of its own class. */
export const GUESSED = 0.8;

/** How likely `receiver.name` is a member of one of `owners`, going by names alone. `isSole`: no other type has it. */
export function likelihood(
  source: Source,
  reference: Reference,
  type: ReceiverType,
  owners: string[],
  isSole: boolean,
): number {
  const hints = [reference.receiver, type.hint, type.lineage[0]].filter((hint) => hint !== undefined);
  const alike = Math.max(0, ...hints.flatMap((hint) => owners.map((owner) => resemblance(hint, owner))));
  const mentioned = owners.some((owner) => source.text.includes(owner));
  const chance = isDistinctive(reference.name)
    ? 0.7 + 0.2 * alike + (mentioned ? 0.1 : 0)
    : Math.max(
        0.12 + 0.65 * alike + (mentioned ? 0.2 : 0),
        isSole && !isStandard(reference.name) ? SOLE_DEFINER : 0,
      );
  // Another class may still hand the call on, but it is far from sure.
  if (type.links[0]?.definition.kind === "class" && !type.guessed) return chance * 0.6;
  // A type that seems another package's may be the repository's own, behind an alias that only a bundler knows.
  return type.outside && !owners.includes(type.hint ?? "") ? chance * 0.35 : chance;
}

const declaresWithoutBody = (text: string, name: string) =>
  text.includes("interface ") &&
  wordOffsets(text, name).some(
    (at) =>
      /^\s$/.test(text.charAt(at - 1)) && /^\w+\([^\n]*\):? [^\n{]*(?:\n|$)/.test(text.slice(at, at + 300)),
  );

async function searchMember(sources: Sources, source: Source, reference: Reference, type: ReceiverType) {
  const { name, receiver = "" } = reference;
  const distinctive = isDistinctive(name);
  const hintWords = partsOfName(`${receiver} ${type.hint ?? ""} ${type.lineage[0] ?? ""}`);
  const mayResemble = (path: string) =>
    hintWords.some((word) => fileNameOf(path).toLowerCase().includes(word));
  const hints = [receiver, type.hint ?? "", type.lineage[0] ?? ""];
  const typed = new Set(
    type.lineage
      .slice(0, 3)
      .flatMap((owner) => (sources.snapshot.countWith(owner) > 200 ? [] : filesWith(sources, owner))),
  );
  const isNear = neighbourhoodOf(sources.snapshot, source.path);
  const isRare = sources.snapshot.countWith(name) <= MAX_SEARCHED_FILES / 2;
  const isSearchable = !isStandard(name) && sources.snapshot.countWith(name) <= MAX_HOLDERS;
  // For a common name such as `get`, only a file that looks like the receiver's is worth reading.
  const ranked = codeWith(sources, name, source.path, type.lineage)
    .filter((path) => isNear(path) || typed.has(path) || (distinctive && isRare))
    .filter((path) => path === source.path || typeOfFile(sources, path) !== "test")
    .map((path) => {
      const alike = mayResemble(path) ? Math.max(...hints.map((hint) => resemblance(hint, stemOf(path)))) : 0;
      return { path, promise: (alike > 0.6 ? alike : 0) + (typed.has(path) ? 0.5 : 0) };
    })
    .filter(({ promise }) => promise > 0 || distinctive || isRare || isSearchable)
    .map(({ path, promise }) => ({ path, promise: promise + proximity(path, source.path) }))
    .sort((a, b) => b.promise - a.promise)
    .slice(0, isSearchable ? undefined : distinctive ? MAX_SEARCHED_FILES : MAX_SEARCHED_FILES / 3);
  // Where many types have the method, a call on an unknown one most likely goes through their interface.
  const paths = ranked.map(({ path }) => path);
  const abstract = await filesWhere(sources, paths.slice(0, MAX_SEARCHED_FILES), (text) =>
    declaresWithoutBody(text, name),
  );
  const ordered = [...new Set([...paths.slice(0, 1), ...abstract.slice(0, 1), ...paths])];
  const found = await definitionsIn(sources, ordered, name, distinctive ? MAX_PARSED_FILES : 2);

  const exact = found.filter(({ definition }) => definition.owner && type.lineage.includes(definition.owner));
  if (exact.length > 0) return exact;
  const isSole = isSearchable && new Set(found.map((link) => link.source)).size === 1;
  const links = found
    .filter((link) => link.definition.scope !== "top" || resemblance(receiver, stemOf(link.source.path)) > 0)
    .map((link) => {
      const owners = [link.definition.owner ?? stemOf(link.source.path)];
      return { ...link, confidence: likelihood(source, reference, type, owners, isSole) };
    })
    .sort((a, b) => b.confidence - a.confidence);
  return links.map((link, rank) => ({
    ...link,
    confidence: link.confidence * (rank === 0 ? 1 : 0.8 / Math.sqrt(rank)),
  }));
}

/** In these languages a method calls its siblings with no receiver. */
export const hasImplicitReceiver = ({ language }: Source) =>
  !language || ["java", "csharp", "c", "ruby"].includes(language.modules);

/** The type of the object that a name was taken out of, as `run` is in `const { run } = useJobs()`. */
export async function destructuredType(sources: Sources, source: Source, { name, offset }: Reference) {
  const clue = clueAbout(source, name, offset);
  return clue?.keys ? typeOfClue(sources, source, { ...clue, keys: clue.keys.slice(0, -1) }) : undefined;
}

async function linkMember(sources: Sources, source: Source, reference: Reference, type: ReceiverType) {
  const { name, called } = reference;
  const members = await membersOf(sources, type, name);
  if (members.length > 0)
    return type.guessed ? members.map((link) => ({ ...link, confidence: GUESSED })) : members;
  if (!called || (type.outside && !isDistinctive(name))) return [];
  const built = await linkFactoryMember(sources, type, name);
  if (built[0]?.definition.name === name && type.home) return built;
  return [...built, ...(await searchMember(sources, source, reference, type))];
}

/** The definitions that a reference may stand for. */
export async function linkReference(sources: Sources, source: Source, reference: Reference): Promise<Link[]> {
  const { name, receiver } = reference;
  if (receiver === undefined) {
    if (name === "super") return (await receiverType(sources, source, reference)).links.slice(1, 2);
    const links = await linkName(sources, source, name);
    if (links.length > 0) return links;
    const object = await destructuredType(sources, source, reference);
    if (object) return object.outside ? [] : linkMember(sources, source, reference, object);
    if (!hasImplicitReceiver(source)) return [];
  }
  const module = await receiverModule(sources, source, reference);
  const exported = module ? await linkExport(sources, module, name) : [];
  if (module && (exported.length > 0 || source.language?.modules !== "javascript")) return exported;
  const type = await receiverType(sources, source, reference);
  // An override that calls its parent's method does not call itself.
  const links = type.links.slice(receiver === "super" ? 1 : 0);
  return linkMember(sources, source, reference, { ...type, links });
}
