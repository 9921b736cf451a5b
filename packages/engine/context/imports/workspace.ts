import { resolve } from "resolve.exports";
import * as z from "zod";
import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { nearestFile } from "./folders.ts";
import { manifestReader, manifestsNaming } from "./manifests.ts";

type Target = string | null | Target[] | { [condition: string]: Target };
const Target: z.ZodType<Target> = z.lazy(() =>
  z.union([z.string(), z.null(), z.array(Target), z.record(z.string(), Target)]),
);

const entry = z.string().optional().catch(undefined);
const PackageJson = z.object({
  name: z.string().default(""),
  exports: Target.optional(),
  imports: z.record(z.string(), Target).optional(),
  source: entry,
  module: entry,
  main: entry,
  types: entry,
});
type PackageJson = z.infer<typeof PackageJson>;
const readPackage = manifestReader(PackageJson);

function declaredTargets(manifest: PackageJson, subpath: string): string[] {
  return [["source"], ["types"], ["require"]].flatMap((conditions) => {
    try {
      return resolve(manifest, subpath, { conditions }) ?? [];
    } catch {
      // The library throws when the package does not export this path.
      return [];
    }
  });
}

/** Manifests name build output, which is not in the repository: look for its source first. */
function withSources(folder: string, targets: string[]): string[] {
  return targets.flatMap((target) => {
    const built = joinPath(target);
    const inner = built.replace(/^(dist|lib|build|out|esm|cjs)\/((esm|cjs|es|types)\/)?/, "");
    const bare = inner.replace(/\.d\.([cm]?)ts$/, ".$1js");
    return (inner === built ? [built] : [`src/${bare}`, bare, built]).map((path) => joinPath(folder, path));
  });
}

/** Where a package of this repository, or the `#name` imports of the importer's own, send a module name. */
export async function workspaceTargets(sources: Sources, importer: string, from: string): Promise<string[]> {
  if (from.startsWith("#")) {
    const path = nearestFile(sources.snapshot, importer, ["package.json"]);
    const manifest = await readPackage(sources, path);
    return path && manifest ? withSources(folderOf(path), declaredTargets(manifest, from)) : [];
  }
  const name = from.split("/", from.startsWith("@") ? 2 : 1).join("/");
  const paths = manifestsNaming(sources, "package.json", name, importer);
  const manifests = await Promise.all(paths.map((path) => readPackage(sources, path)));
  const at = manifests.findIndex((manifest) => manifest?.name === name);
  const [path, manifest] = [paths[at], manifests[at]];
  if (!path || !manifest) return [];
  const subpath = `.${from.slice(name.length)}`;
  const entries = [manifest.source, manifest.module, manifest.main, manifest.types, "src", "index"];
  const legacy = subpath === "." ? entries.filter((item) => item !== undefined) : [subpath, `src/${subpath}`];
  return withSources(folderOf(path), [...declaredTargets(manifest, subpath), ...legacy]);
}
