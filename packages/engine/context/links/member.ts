import { fileNameOf, proximity } from "../imports/folders.ts";
import type { Reference } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { codeWith, definitionsIn, filesWith, type Link, typeOfFile } from "./definers.ts";
import { linkExport, linkName, receiverModule } from "./name.ts";
import { membersOf, type ReceiverType, receiverType } from "./types.ts";
import { isDistinctive, resemblance } from "./words.ts";

const MAX_SEARCHED_FILES = 24;
const MAX_PARSED_FILES = 3;

export const stemOf = (path: string) => fileNameOf(path).replace(/(?<=.)\..*/, "");

/** How likely `receiver.name` is a member of one of `owners`, going by names alone. */
export function likelihood(
  source: Source,
  reference: Reference,
  type: ReceiverType,
  owners: string[],
): number {
  const hints = [reference.receiver, type.hint, type.lineage[0]].filter((hint) => hint !== undefined);
  const alike = Math.max(0, ...hints.flatMap((hint) => owners.map((owner) => resemblance(hint, owner))));
  const mentioned = owners.some((owner) => source.text.includes(owner));
  const chance = isDistinctive(reference.name)
    ? 0.7 + 0.2 * alike + (mentioned ? 0.1 : 0)
    : 0.12 + 0.65 * alike + (mentioned ? 0.2 : 0);
  // Another class may still hand the call on, but it is far from sure.
  if (type.links[0]?.definition.kind === "class") return chance * 0.6;
  return type.outside ? chance * 0.35 : chance;
}

async function searchMember(sources: Sources, source: Source, reference: Reference, type: ReceiverType) {
  const { name, receiver = "" } = reference;
  const distinctive = isDistinctive(name);
  const hints = [receiver, type.hint ?? "", type.lineage[0] ?? ""];
  const typed = new Set(type.lineage.slice(0, 3).flatMap((owner) => filesWith(sources, owner)));
  const isRare = sources.snapshot.countWith(name) <= MAX_SEARCHED_FILES / 2;
  // For a common name such as `get`, only a file that looks like the receiver's is worth reading.
  const ranked = codeWith(sources, name, source.path)
    .filter((path) => path === source.path || typeOfFile(sources, path) !== "test")
    .map((path) => {
      const alike = Math.max(...hints.map((hint) => resemblance(hint, stemOf(path))));
      return { path, promise: (alike > 0.6 ? alike : 0) + (typed.has(path) ? 0.5 : 0) };
    })
    .filter(({ promise }) => promise > 0 || distinctive || isRare)
    .map(({ path, promise }) => ({ path, promise: promise + proximity(path, source.path) }))
    .sort((a, b) => b.promise - a.promise)
    .slice(0, MAX_SEARCHED_FILES);
  const found = await definitionsIn(
    sources,
    ranked.map(({ path }) => path),
    name,
    distinctive ? MAX_PARSED_FILES : 2,
  );

  const exact = found.filter(({ definition }) => definition.owner && type.lineage.includes(definition.owner));
  if (exact.length > 0) return exact;
  const links = found
    .filter((link) => link.definition.scope !== "top" || resemblance(receiver, stemOf(link.source.path)) > 0)
    .map((link) => {
      const owners = [link.definition.owner ?? stemOf(link.source.path)];
      return { ...link, confidence: likelihood(source, reference, type, owners) };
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

/** The definitions that a reference may stand for. */
export async function linkReference(sources: Sources, source: Source, reference: Reference): Promise<Link[]> {
  const { name, receiver, called } = reference;
  if (receiver === undefined) {
    const links = await linkName(sources, source, name);
    if (links.length > 0 || !hasImplicitReceiver(source)) return links;
  }
  const module = await receiverModule(sources, source, reference);
  if (module) return linkExport(sources, module, name, source.path);

  const type = await receiverType(sources, source, reference);
  const members = membersOf(type, name);
  if (members.length > 0 || (type.outside && !isDistinctive(name))) return members;
  return called ? searchMember(sources, source, reference, type) : [];
}
