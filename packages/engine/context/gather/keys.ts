import type { Candidate } from "../candidate.ts";
import { nearestFirst, neighbourhoodOf } from "../imports/proximity.ts";
import { interleave } from "../interleave.ts";
import { filesWith, typeOfFile } from "../links/definers.ts";
import { isDistinctive } from "../links/words.ts";
import { linesAround } from "../structure/boundaries.ts";
import { parentLine } from "../structure/indentation.ts";
import { IDENTIFIER, lineAt, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";

const MAX_KEYS = 20;
/** A string in more files than this is vocabulary, not a key. */
const MAX_HOLDERS = 60;
const COMMON_WORD_FILES = 1500;
const FILES_READ = 8;
const FILES_SHOWN = 3;

/** The strength of a key that only removed lines hold, only added ones, or both. */
const [DROPPED, ADDED, KEPT] = [0.7, 0.42, 0.25];

const QUOTED = /["'`]([\w/-][\w./:-]{3,79})["'`]/g;
const ENVIRONMENT_NAME = /(?:env\.|\$\{?|^\s*(?:export |ENV |- )?)([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)\b/g;
const DECLARED_KEY = /^\s*["']?([\w.-]{2,80})["']?\s*[:=]/;

/** It names everything and says how things once were. */
const isChangeLog = (path: string) =>
  /(?:^|\/)(?:change(?:logs?|s)|releases?|history)(?:\/.*)?\.(?:md|rst|txt)$/i.test(path);

/** `title` under `cart` in a JSON or YAML file is `cart.title` in code. */
function nestedKey(lines: readonly string[], line: number): string | undefined {
  const own = DECLARED_KEY.exec(lines[line - 1] ?? "")?.[1];
  const parent = DECLARED_KEY.exec(lines[(parentLine(lines, line, 300) ?? 0) - 1] ?? "")?.[1];
  return own && parent && `${parent}.${own}`;
}

function keysOf(sources: Sources, { file, changedLines }: Edit) {
  const type = typeOfFile(sources, file.path);
  const lines = type === "test" || type === "docs" ? [] : changedLines.slice(0, 1000);
  const sides = new Map<string, Set<boolean>>();
  for (const { text, removed, line } of lines) {
    if (/^\s*(?:import\b|#include)|\bfrom ["']|\brequire\(/.test(text)) continue;
    if (file.path.endsWith(".go") && /^\s*(?:[\w.]+ )?"[^"]*"$/.test(text)) continue;
    const declared = type === "config" ? DECLARED_KEY.exec(text)?.[1] : undefined;
    const keys = [...text.matchAll(QUOTED), ...text.matchAll(ENVIRONMENT_NAME)].map((match) => match[1]);
    if (declared) keys.push(declared, nestedKey(removed ? file.oldLines : file.newLines, line));
    for (const key of keys) {
      if (key && (isDistinctive(key) || /^(?:\/|--)\w{3}/.test(key)))
        sides.set(key, (sides.get(key) ?? new Set()).add(removed));
    }
  }
  return [...sides]
    .map(([key, side]) => ({
      key,
      path: file.path,
      strength: !side.has(false) ? DROPPED : side.has(true) && type !== "config" ? KEPT : ADDED,
    }))
    .sort((a, b) => b.strength - a.strength);
}

function holdersOf(sources: Sources, key: string): readonly string[] {
  const words = [...new Set(key.match(IDENTIFIER))].sort(
    (a, b) => sources.snapshot.countWith(a) - sources.snapshot.countWith(b),
  );
  const telling = words.slice(0, 3).filter((word) => sources.snapshot.countWith(word) <= COMMON_WORD_FILES);
  const [rarest = [], ...others] = telling.map((word) => filesWith(sources, word));
  const sets = others.map((paths) => new Set(paths));
  return rarest
    .filter((path) => sets.every((paths) => paths.has(path)))
    .slice(0, 4 * MAX_HOLDERS)
    .filter((path) => typeOfFile(sources, path) !== "test");
}

function lineOfKey(source: Source, key: string): number | undefined {
  const linesWith = (word: string) => wordOffsets(source.text, word).map((at) => lineAt(source, at));
  const ending = key.split(".").slice(-2);
  const nested = () =>
    linesWith(ending[1] ?? "")
      .slice(0, 200)
      .find((line) => nestedKey(source.lines, line) === ending.join("."));
  // A route follows a host or a prefix with no break between them.
  const at = key.startsWith("/") ? source.text.indexOf(key) : -1;
  return at >= 0 ? lineAt(source, at) : (linesWith(key)[0] ?? nested());
}

/** Other uses of the strings that act as names: locale keys, environment names, routes, flags. */
export async function gatherKeys(sources: Sources, edits: Edit[]): Promise<Candidate[]> {
  const changed = new Set(edits.map(({ file }) => file.path));
  const found = interleave(edits.map((edit) => keysOf(sources, edit)))
    .slice(0, 3 * MAX_KEYS)
    .map((item) => ({ ...item, holders: holdersOf(sources, item.key).filter((path) => !changed.has(path)) }))
    .filter(({ holders }) => holders.length > 0 && holders.length <= MAX_HOLDERS)
    .slice(0, MAX_KEYS)
    .map(async ({ key, path, strength, holders }) => {
      // A key that is being dropped may be in use anywhere.
      const reach = strength === DROPPED ? holders : holders.filter(neighbourhoodOf(sources.snapshot, path));
      const near = nearestFirst(
        reach.filter((other) => !isChangeLog(other)),
        path,
      ).slice(0, FILES_READ);
      const texts = await Promise.all(near.map(sources.text));
      const likely = near.filter(
        (other, at) => texts[at]?.includes(key) || typeOfFile(sources, other) === "config",
      );
      return (await Promise.all(likely.map(sources.skimmed)))
        .flatMap((source) => {
          const line = source && lineOfKey(source, key);
          return source && line ? [{ source, ...linesAround(source, line, 2) }] : [];
        })
        .slice(0, FILES_SHOWN)
        .map(
          (place, rank): Candidate => ({
            ...place,
            signal: "symbolUsage",
            strength: strength / (1 + rank / 4),
            reason: `has the key ${key}`,
            serves: [path],
          }),
        );
    });
  return (await Promise.all(found)).flat();
}
