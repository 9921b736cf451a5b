import * as z from "zod";
import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { nearestFile } from "./folders.ts";
import { manifestReader } from "./manifests.ts";

const readTsconfig = manifestReader(
  z.object({
    extends: z.union([z.string(), z.array(z.string())]).default([]),
    references: z.array(z.object({ path: z.string() })).default([]),
    compilerOptions: z
      .object({ baseUrl: z.string().optional(), paths: z.record(z.string(), z.array(z.string())).optional() })
      .default({}),
  }),
);

interface Aliases {
  baseUrl?: string;
  paths?: { folder: string; patterns: Record<string, string[]> };
}

async function aliasesOf(sources: Sources, path: string, seen: Set<string>): Promise<Aliases> {
  const config = seen.has(path) ? undefined : await readTsconfig(sources, path);
  if (!config) return {};
  seen.add(path);
  const folder = folderOf(path);
  // A solution file, as Vite writes it, keeps its options in referenced files beside it.
  const siblings = config.references.map((item) => item.path).filter((item) => item.endsWith(".json"));
  const aliases: Aliases = {};
  for (const parent of [...siblings, config.extends].flat()) {
    const file = joinPath(folder, parent.endsWith(".json") ? parent : `${parent}.json`);
    Object.assign(aliases, await aliasesOf(sources, file, seen));
  }
  const { baseUrl, paths } = config.compilerOptions;
  if (baseUrl !== undefined) aliases.baseUrl = joinPath(folder, baseUrl);
  if (paths) aliases.paths = { folder, patterns: paths };
  return aliases;
}

/** Where `paths` and `baseUrl` send a module name, best first and without extensions. */
export async function aliasTargets(sources: Sources, importer: string, from: string): Promise<string[]> {
  const config = nearestFile(sources.snapshot, importer, ["tsconfig.json", "jsconfig.json"]);
  const { baseUrl, paths } = config ? await aliasesOf(sources, config, new Set()) : {};
  const matches = Object.entries(paths?.patterns ?? {}).flatMap(([pattern, targets]) => {
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined ? from !== prefix : !from.startsWith(prefix) || !from.endsWith(suffix))
      return [];
    const star = from.slice(prefix.length, from.length - (suffix?.length ?? 0));
    return [{ starLength: star.length, targets: targets.map((target) => target.split("*").join(star)) }];
  });
  const best = matches.sort((a, b) => a.starLength - b.starLength)[0]?.targets ?? [];
  return [
    ...best.map((target) => joinPath(baseUrl ?? paths?.folder ?? "", target)),
    ...(baseUrl === undefined ? [] : [joinPath(baseUrl, from)]),
  ];
}
