import * as z from "zod";
import { memoized } from "../../text/memoized.ts";
import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import type { Import } from "../structure/structure.ts";
import { filesEndingIn, nearestFile } from "./folders.ts";
import { manifestReader } from "./manifests.ts";
import { nearestFirst } from "./proximity.ts";

/** `#include` and `require`: beside the importer, or else the nearest match on some search path. */
export function resolveFile({ snapshot }: Sources, importer: string, from: string): string[] {
  const beside = joinPath(folderOf(importer), from);
  if (snapshot.has(beside)) return [beside];
  return nearestFirst(filesEndingIn(snapshot, joinPath(from)), importer).slice(0, 1);
}

/** Files by their folder in dotted form, as a package or namespace spells it. */
const dottedFolders = memoized(({ snapshot }: Sources) => {
  const folders = new Map<string, string[]>();
  for (const path of snapshot.paths.filter((item) => /\.(java|cs)$/.test(item))) {
    const parts = folderOf(path).split(/[/.]/);
    for (let at = 0; at < parts.length; at++) {
      const name = parts.slice(at).join(".");
      const files = folders.get(name) ?? [];
      files.push(path);
      folders.set(name, files);
    }
  }
  return folders;
}, new WeakMap());

export function resolveJava(
  sources: Sources,
  importer: string,
  from: string,
  name: Import["name"],
): string[] {
  // A static or nested import names a member of the outermost class.
  const outermost = /^.*?\b[A-Z]\w*/.exec(`${from}.${name}`)?.[0];
  if (!outermost) return dottedFolders(sources).get(from) ?? [];
  const files = filesEndingIn(sources.snapshot, `${outermost.replaceAll(".", "/")}.java`);
  return nearestFirst(files, importer).slice(0, 1);
}

/** A project's root namespace is often left out of its folders, so the longest ending that matches is taken. */
export function resolveNamespace(sources: Sources, _importer: string, from: string): string[] {
  const parts = from.split(".");
  if (parts[0] === "System") return [];
  return parts.map((_, at) => dottedFolders(sources).get(parts.slice(at).join("."))).find(Boolean) ?? [];
}

const Autoload = z
  .object({ "psr-4": z.record(z.string(), z.union([z.string(), z.array(z.string())])).optional() })
  .optional();
const readComposer = manifestReader(z.object({ autoload: Autoload, "autoload-dev": Autoload }));

export async function resolvePhp(sources: Sources, importer: string, from: string, name: Import["name"]) {
  if (name === "*") return resolveFile(sources, importer, from);
  const { snapshot } = sources;
  const full = `${from}\\${name}`;
  const asPath = (className: string) => `${className.replaceAll("\\", "/")}.php`;
  const manifest = nearestFile(snapshot, importer, ["composer.json"]);
  const composer = await readComposer(sources, manifest);
  const mapped = Object.entries({
    ...composer?.autoload?.["psr-4"],
    ...composer?.["autoload-dev"]?.["psr-4"],
  })
    .filter(([prefix]) => full.startsWith(prefix))
    .flatMap(([prefix, folders]) =>
      [folders].flat().map((to) => joinPath(folderOf(manifest ?? ""), to, asPath(full.slice(prefix.length)))),
    );
  return [...mapped.filter((path) => snapshot.has(path)), ...filesEndingIn(snapshot, asPath(full))].slice(
    0,
    1,
  );
}
