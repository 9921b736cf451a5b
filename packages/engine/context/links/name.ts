import { memoized } from "../../text/memoized.ts";
import { folderOf } from "../../text/paths.ts";
import { findExport } from "../imports/exports.ts";
import { nearestFirst, neighbourhoodOf } from "../imports/proximity.ts";
import { asModule, resolveImport } from "../imports/resolve.ts";
import { type Reference, referenceAt } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { codeWith, definitionsIn, filesWith, type Link, likelyDefiners, namedIn } from "./definers.ts";
import { isDistinctive } from "./words.ts";

const MAX_SEARCHED_FILES = 30;
/** A name that more files outside the user's reach hold is most likely a standard library's. */
const MAX_DISTANT_FILES = 150;
const MAX_PARSED_FILES = 3;

const topLevel = (links: Link[]) => links.filter(({ definition }) => definition.scope === "top");

/** `static` keeps a C function to its own file. */
const isShared = ({ source, definition }: Link) =>
  !/\.c(?:c|pp|xx)?$/.test(source.path) || !source.lines[definition.startLine - 1]?.startsWith("static");

/** What a module, of one file or many, exports under a name. */
export async function linkExport(sources: Sources, files: string[], name: string): Promise<Link[]> {
  let paths = files;
  if (files.length > 1) {
    const holders = new Set(filesWith(sources, name));
    paths = await likelyDefiners(
      sources,
      files.filter((path) => holders.has(path)),
      name,
      true,
    );
  }
  const links = paths.slice(0, MAX_PARSED_FILES).map(async (path) => {
    const origin = await findExport(sources, path, name);
    if (typeof origin === "string") return [];
    const source = await sources.outlined(origin.path);
    return source ? topLevel(namedIn(source, origin.name)) : [];
  });
  return (await Promise.all(links)).flat();
}

/** The files of the module that a name stands for: none if it is another package's, `undefined` if it is no module. */
export async function moduleNamed(
  sources: Sources,
  source: Source,
  local: string,
): Promise<string[] | undefined> {
  const binding = source.imports.find((item) => item.local === local);
  if (!binding) return undefined;
  const [files, module] = [
    await resolveImport(sources, source.path, binding),
    asModule(source.path, binding),
  ];
  if (binding.name === "*") return files;
  const submodule = module ? await resolveImport(sources, source.path, module) : [];
  if (submodule[0] && submodule[0] !== files[0]) return submodule;
  if (!files[0]) return [];
  const origin = await findExport(sources, files[0], binding.name);
  return typeof origin === "object" && origin.name === "*" ? [origin.path] : undefined;
}

/** The files of the module that a reference is reached through, as `moduleNamed` gives them. */
export async function receiverModule(
  sources: Sources,
  source: Source,
  { receiver, receiverOffset }: Reference,
) {
  if (!receiver) return undefined;
  const before = source.text.slice(Math.max(0, receiverOffset - 100), receiverOffset + receiver.length + 2);
  // Rust needs no import to reach a module by its path.
  const path = source.language?.modules === "rust" && /\b((?:[a-z_\d]+::)+)$/.exec(before)?.[1];
  const files = path ? await resolveImport(sources, source.path, { from: path.slice(0, -2), name: "*" }) : [];
  if (files.length > 0) return files;
  // In `self.log.info()`, `log` is a field, whatever the file imports under that name.
  const isField = referenceAt(source, receiver, receiverOffset).receiver !== undefined;
  const dotted = source.imports.find(
    ({ local }) => local.includes(".") && before.endsWith(local, before.length - 2),
  );
  return isField && !dotted ? undefined : moduleNamed(sources, source, dotted?.local ?? receiver);
}

async function linkUnimported(sources: Sources, source: Source, name: string): Promise<Link[]> {
  const scope = source.language?.implicitScope ?? "repository";
  const stars = source.imports.filter(({ local }) => local === "*");
  if (scope === "none" && stars.length === 0) return [];
  const opened = new Set(
    (await Promise.all(stars.map((item) => resolveImport(sources, source.path, item)))).flat(),
  );
  if (scope === "none") {
    const links = [...opened].slice(0, MAX_PARSED_FILES).map((path) => linkExport(sources, [path], name));
    return (await Promise.all(links)).flat();
  }
  const folder = folderOf(source.path);
  const isVisible = (path: string) => opened.has(path) || folderOf(path) === folder;
  const holders = codeWith(sources, name, source.path).filter((path) => path !== source.path);
  const distant = scope === "repository" ? holders.filter((path) => !isVisible(path)) : [];
  const ordered = [...holders.filter(isVisible), ...nearestFirst(distant, source.path)];
  const reach = distant.length > MAX_DISTANT_FILES ? MAX_SEARCHED_FILES : undefined;
  const eponymous = ordered.filter((path) => `/${path}`.includes(`/${name}.`));
  const paths = [...new Set([...eponymous, ...ordered])].slice(0, reach);
  const links = (await definitionsIn(sources, paths, name, MAX_PARSED_FILES, "top")).filter(isShared);
  const visible = links.filter((link) => isVisible(link.source.path));
  const files = new Set(links.map((link) => link.source)).size;
  // In C, what is visible is often a prototype, and its body is in a file that nothing includes.
  if (visible.length > 0 && source.language?.modules !== "c") return visible;
  return links.map((link) =>
    visible.includes(link) ? link : { ...link, confidence: 0.9 / Math.sqrt(files) },
  );
}

/** For an import that leads nowhere, as through an alias that only a bundler's configuration knows. */
async function linkByNameAlone(sources: Sources, source: Source, name: string): Promise<Link[]> {
  if (!isDistinctive(name) || sources.snapshot.countWith(name) > MAX_DISTANT_FILES) return [];
  const isNear = neighbourhoodOf(sources.snapshot, source.path);
  const holders = codeWith(sources, name, source.path).filter((path) => path !== source.path && isNear(path));
  const links = await definitionsIn(sources, holders, name, MAX_PARSED_FILES, "top");
  return links
    .filter((link) => link.source.exports.some((item) => item.local === name))
    .map((link) => ({ ...link, confidence: 0.5 }));
}

async function link(sources: Sources, source: Source, name: string): Promise<Link[]> {
  const binding = source.imports.find(({ local }) => local === name);
  if (binding) {
    const files = await resolveImport(sources, source.path, binding);
    const exported = binding.name === "*" ? "default" : binding.name;
    const links = await linkExport(sources, files, exported);
    return links.length > 0 ? links : linkByNameAlone(sources, source, exported);
  }
  const own = namedIn(source, name).filter(({ definition }) => definition.scope !== "member");
  return own.length > 0 ? own : linkUnimported(sources, source, name);
}

const linkers = memoized(
  (sources: Sources) =>
    memoized((source: Source) => memoized((name: string) => link(sources, source, name)), new WeakMap()),
  new WeakMap(),
);

/** The definitions that a name with no receiver stands for in a file. */
export const linkName = (sources: Sources, source: Source, name: string) => linkers(sources)(source)(name);
