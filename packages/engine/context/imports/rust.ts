import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { filesNamed, nearestFile } from "./folders.ts";

/** The folder in which a file's submodules live. */
const moduleFolder = (path: string) => path.replace(/(\/?\b(mod|lib|main))?\.rs$/, "");

function moduleFile({ snapshot }: Sources, folder: string): string | undefined {
  const inside = ["mod.rs", "lib.rs", "main.rs"].map((name) => joinPath(folder, name));
  return [`${folder}.rs`, ...inside].find((path) => snapshot.has(path));
}

async function crateFolder(sources: Sources, name: string): Promise<string | undefined> {
  const declares = async (path: string) => {
    const declared = /^name\s*=\s*"([^"]+)"/m.exec((await sources.text(path)) ?? "")?.[1];
    return declared?.replaceAll("-", "_") === name;
  };
  const hint = name.split("_").at(-1) ?? name;
  const manifests = filesNamed(sources.snapshot, "Cargo.toml").filter(
    (path) => path === "Cargo.toml" || path.includes(hint),
  );
  const manifest = manifests[(await Promise.all(manifests.map(declares))).indexOf(true)];
  return manifest && joinPath(folderOf(manifest), "src");
}

export async function resolveRust(sources: Sources, importer: string, from: string): Promise<string[]> {
  const [first = "", ...rest] = from.split("::");
  const own = moduleFolder(importer);
  let folder: string | undefined;
  if (first === "crate") {
    folder = joinPath(folderOf(nearestFile(sources.snapshot, importer, ["Cargo.toml"]) ?? ""), "src");
  } else if (first === "self") folder = own;
  else if (first === "super") folder = folderOf(own);
  else if (moduleFile(sources, joinPath(own, first))) folder = joinPath(own, first);
  else folder = await crateFolder(sources, first);
  if (folder === undefined) return [];

  // The last parts of a path may be inline modules or an enum, which live in the deepest file on the way.
  for (const part of rest) {
    const next: string = part === "super" ? folderOf(folder) : joinPath(folder, part);
    if (!moduleFile(sources, next)) break;
    folder = next;
  }
  const file = moduleFile(sources, folder);
  return file ? [file] : [];
}
