import { fileNameOf, proximity } from "../imports/folders.ts";
import type { Reference } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { codeWith, definitionsIn, filesWith, type Link, namedIn } from "./definers.ts";
import { linkExport, linkName, moduleNamed } from "./name.ts";
import { type ReceiverType, receiverType } from "./types.ts";
import { isDistinctive, resemblance } from "./words.ts";

const MAX_SEARCHED_FILES = 24;
const MAX_PARSED_FILES = 4;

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
  return type.links[0]?.definition.kind === "class" ? chance * 0.6 : chance;
}

async function searchMember(sources: Sources, source: Source, reference: Reference, type: ReceiverType) {
  const { name, receiver = "" } = reference;
  const holders = codeWith(sources, name, source.path);
  const typed = new Set(type.lineage.slice(0, 3).flatMap((owner) => filesWith(sources, owner)));
  const hints = [receiver, type.hint ?? "", type.lineage[0] ?? ""];
  const ranked = holders
    .map((path) => {
      const alike = Math.max(...hints.map((hint) => resemblance(hint, stemOf(path))));
      return { path, promise: alike + (typed.has(path) ? 0.5 : 0), closeness: proximity(path, source.path) };
    })
    .filter(({ promise }) => promise > 0 || isDistinctive(name) || holders.length <= MAX_SEARCHED_FILES / 2)
    .sort((a, b) => b.promise + b.closeness / 2 - a.promise - a.closeness / 2)
    .slice(0, MAX_SEARCHED_FILES);
  const found = await definitionsIn(
    sources,
    ranked.map(({ path }) => path),
    name,
    MAX_PARSED_FILES,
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
  const module = receiver ? await moduleNamed(sources, source, receiver) : undefined;
  if (module) return linkExport(sources, module, name, source.path);

  const type = await receiverType(sources, source, reference);
  if (type.outside) return [];
  for (const { source: home, definition } of type.links) {
    const members = namedIn(home, name).filter((link) => link.definition.owner === definition.name);
    if (members.length > 0) return members;
  }
  return called ? searchMember(sources, source, reference, type) : [];
}
