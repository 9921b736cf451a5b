import { definitionsAround, referencesTo } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { type Link, namedIn } from "./definers.ts";
import { linkName } from "./name.ts";
import type { ReceiverType } from "./types.ts";

const MAX_CHARS = 40_000;

/** A member of a JavaScript object that no class or interface declares: a literal, or what a function builds. */
export async function linkFactoryMember(sources: Sources, type: ReceiverType, name: string): Promise<Link[]> {
  const home = type.home ?? type.links.find(({ definition }) => definition.kind === "type")?.source;
  if (home?.language?.modules !== "javascript" || !home.text.includes(name)) return [];
  const outlined = type.home ? [...namedIn(home, name), ...(await linkName(sources, home, name))] : [];
  if (outlined[0]) return [{ ...outlined[0], confidence: 0.9 }];
  const source = home.text.length <= MAX_CHARS ? await sources.parsed(home.path) : undefined;
  if (!source) return [];
  const [declared] = namedIn(source, name);
  if (declared) return [{ ...declared, confidence: 0.8 }];
  const key = referencesTo(source, name).findLast(
    ({ receiver, called }) => receiver === undefined && !called,
  );
  const [definition] = key ? definitionsAround(source, key.line) : [];
  return definition?.kind === "function" ? [{ source, definition, confidence: 0.6 }] : [];
}
