import { fileNameOf, folderOf, joinPath } from "../../text/paths.ts";
import { filesInFolder, nearestFile } from "../imports/folders.ts";
import { familyOf, typeOfFile } from "../links/definers.ts";
import { isDistinctive } from "../links/words.ts";
import { bestHolders, type Lead, type Trail } from "./lead.ts";

const MANIFESTS: Record<string, string[]> = {
  javascript: ["package.json"],
  python: ["pyproject.toml", "requirements.txt"],
  go: ["go.mod"],
  rust: ["Cargo.toml"],
  java: ["pom.xml", "build.gradle"],
  php: ["composer.json"],
  ruby: ["Gemfile"],
};
const CONFIG_FOLDERS = ["", "config", "configs"];

/** Configuration beside a changed file that shares words with the change. */
export function configLeads(trail: Trail): Lead[] {
  const { sources, edit } = trail;
  const { path } = edit.file;
  const isConfig = (other: string) => typeOfFile(sources, other) === "config";
  const beside = CONFIG_FOLDERS.flatMap((name) =>
    filesInFolder(sources.snapshot, joinPath(folderOf(path), name)),
  );
  const configs = new Set(beside.filter(isConfig));
  if (configs.size === 0) return [];
  // Ordinary words are all over configuration, so code must share a telling one with it.
  const keywords = new Map([...trail.keywords].filter(([word]) => isConfig(path) || isDistinctive(word)));
  return bestHolders(trail, keywords, (other) => configs.has(other))
    .slice(0, 2)
    .map((config) => ({
      path: config,
      signal: "symbolUsage",
      keywords,
      lines: 12,
      strength: ({ share }) => 0.2 + 0.3 * share,
      reason: `configuration beside ${fileNameOf(path)}`,
    }));
}

/** Where the manifest declares the packages that the change starts to import. */
export function manifestLeads({ sources, edit: { file, source } }: Trail): Lead[] {
  const manifest = nearestFile(sources.snapshot, file.path, MANIFESTS[familyOf(file.path)] ?? []);
  const before = file.oldLines.join("\n");
  const packages = source.imports
    .filter(({ from }) => !from.startsWith(".") && !before.includes(from))
    .flatMap(({ from }) => /^(?:@[^/]+\/[^/]+|\w+\.\w+\/[^/]+(?:\/[^/]+)?|[\w-]{3,})/.exec(from)?.[0] ?? []);
  if (!manifest || typeOfFile(sources, file.path) === "test") return [];
  return [...new Set(packages)].slice(0, 4).map((name) => ({
    path: manifest,
    signal: "symbolUsage",
    keywords: new Map([[source.language?.modules === "javascript" ? `"${name}":` : name, 1]]),
    lines: 1,
    strength: () => 0.3,
    reason: "declares a new import",
  }));
}
