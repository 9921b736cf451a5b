import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { filesInFolder, nearestFile } from "./folders.ts";
import { manifestsNaming } from "./manifests.ts";

export async function resolveGo(sources: Sources, importer: string, from: string): Promise<string[]> {
  const { snapshot } = sources;
  const own = nearestFile(snapshot, importer, ["go.mod"]) ?? [];
  const root = from.split("/", 3).join("/");
  const manifests = [own, manifestsNaming(sources, "go.mod", root, importer)].flat();
  const modules = await Promise.all(
    manifests.map(async (path) => ({
      folder: folderOf(path),
      name: /^module\s+"?([^\s"]+)/m.exec((await sources.text(path)) ?? "")?.[1] ?? "",
    })),
  );
  const module = modules
    .filter(({ name }) => `${from}/`.startsWith(`${name}/`))
    .sort((a, b) => b.name.length - a.name.length)[0];
  if (!module) return [];
  const folder = joinPath(module.folder, from.slice(module.name.length));
  return filesInFolder(snapshot, folder).filter((path) => path.endsWith(".go") && !path.endsWith("_test.go"));
}
