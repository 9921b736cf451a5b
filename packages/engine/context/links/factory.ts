import { definitionsAround, referencesTo } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { type Link, namedIn } from "./definers.ts";
import type { ReceiverType } from "./types.ts";

const MAX_CHARS = 40_000;

/** A member of an object that a JavaScript function builds and returns, which no class or interface declares. */
export async function linkFactoryMember(sources: Sources, type: ReceiverType, name: string): Promise<Link[]> {
  const home = (type.factory ?? type.links.find(({ definition }) => definition.kind === "type"))?.source;
  const isWorthParsing =
    home?.language?.modules === "javascript" && home.text.length <= MAX_CHARS && home.text.includes(name);
  const source = isWorthParsing ? await sources.parsed(home.path) : undefined;
  if (!source) return [];
  const [declared] = namedIn(source, name);
  if (declared) return [{ ...declared, confidence: 0.8 }];
  const key = referencesTo(source, name).findLast(
    ({ receiver, called }) => receiver === undefined && !called,
  );
  const [definition] = key ? definitionsAround(source, key.line) : [];
  return definition?.kind === "function" ? [{ source, definition, confidence: 0.6 }] : [];
}
