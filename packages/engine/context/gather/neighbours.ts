import type { Candidate } from "../candidate.ts";
import type { History } from "../history/history.ts";
import {
  fileNameOf,
  filesInFolder,
  filesNamed,
  foldersAbove,
  nearestFile,
  nearestFirst,
} from "../imports/folders.ts";
import { familyOf, filesWith, typeOfFile } from "../links/definers.ts";
import { stemOf } from "../links/member.ts";
import { isDistinctive } from "../links/words.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";
import { bestPassage, changedWords, type Keywords, type Passage, weighWords } from "./keywords.ts";

/** A file to look into, and what a passage of it would be worth. */
interface Lead {
  path: string;
  signal: Candidate["signal"];
  keywords: Keywords;
  lines: number;
  strength(passage: Passage): number;
  reason: string;
}

const MAX_EDITS = 20;
const MAX_FILE_BYTES = 300_000;
const MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
  "composer.json",
  "Gemfile",
];

function testLeads(sources: Sources, { file, symbols }: Edit, keywords: Keywords): Lead[] {
  if (typeOfFile(sources, file.path) !== "source") return [];
  const stem = stemOf(file.path);
  const end = fileNameOf(file.path).slice(fileNameOf(file.path).lastIndexOf("."));
  const stems = [
    stem,
    `test_${stem}`,
    ...[".test", ".spec", "_test", "_spec", "Test", "Tests"].map((tag) => stem + tag),
  ];
  const names = symbols.map(({ definition }) => definition.name).slice(0, 10);
  const tests = (paths: readonly string[]) =>
    nearestFirst(
      paths.filter((path) => typeOfFile(sources, path) === "test"),
      file.path,
    );
  const [sibling] = tests(stems.flatMap((name) => filesNamed(sources.snapshot, name + end)));
  const [user] = tests(names.filter(isDistinctive).flatMap((name) => filesWith(sources, name)));
  return [...new Set([sibling ?? [], user ?? []].flat())].map((path) => ({
    path,
    signal: "siblingTest",
    keywords: new Map([...keywords, ...names.map((name) => [name, 10] as const)]),
    lines: 24,
    strength: ({ words }) =>
      (path === sibling ? 0.9 : 0.6) * (words.some((word) => names.includes(word)) ? 1 : 0.5),
    reason: `tests ${fileNameOf(file.path)}`,
  }));
}

function configLeads(sources: Sources, { file }: Edit, keywords: Keywords): Lead[] {
  const [folder = ""] = foldersAbove(file.path);
  const isConfig = typeOfFile(sources, file.path) === "config";
  // Ordinary words are everywhere in manifests, so code must share a telling one.
  const telling = new Map([...keywords].filter(([word]) => isConfig || isDistinctive(word)));
  const siblings = [
    ...filesInFolder(sources.snapshot, folder),
    nearestFile(sources.snapshot, file.path, MANIFESTS) ?? [],
  ];
  const configs = new Set(siblings.flat().filter((path) => typeOfFile(sources, path) === "config"));
  return holders(sources, telling, (path) => path !== file.path && configs.has(path), 2).map((path) => ({
    path,
    signal: "symbolUsage",
    keywords: telling,
    lines: 12,
    strength: ({ share }) => 0.2 + 0.3 * share,
    reason: `configuration beside ${fileNameOf(file.path)}`,
  }));
}

/** The files that hold the most keywords by weight, discounted for length as in BM25. */
function holders(
  sources: Sources,
  keywords: Keywords,
  wanted: (path: string) => boolean,
  limit: number,
): string[] {
  const weights = new Map<string, number>();
  for (const [word, weight] of keywords) {
    for (const path of filesWith(sources, word)) weights.set(path, (weights.get(path) ?? 0) + weight);
  }
  const ranked = [...weights]
    .map(([path, weight]) => ({ path, score: weight / (1 + sources.snapshot.sizeOf(path) / 60_000) }))
    .sort((a, b) => b.score - a.score);
  const best: string[] = [];
  for (const { path } of ranked) if (best.length < limit && wanted(path)) best.push(path);
  return best;
}

function similarLeads(sources: Sources, { file }: Edit, keywords: Keywords, changed: Set<string>): Lead[] {
  const [type, family] = [typeOfFile(sources, file.path), familyOf(file.path)];
  const isAlike = (path: string) =>
    !changed.has(path) && familyOf(path) === family && typeOfFile(sources, path) === type;
  return holders(sources, keywords, isAlike, type === "source" ? 3 : 1).map((path) => ({
    path,
    signal: "keywords",
    keywords,
    lines: 20,
    strength: ({ words, share }) => (words.length < 3 ? 0 : Math.min(1, share * 1.2)),
    reason: `similar to ${fileNameOf(file.path)}`,
  }));
}

function coChangeLeads(
  { snapshot }: Sources,
  { file }: Edit,
  keywords: Keywords,
  changed: Set<string>,
  history?: History,
): Lead[] {
  return [...(history?.coChanged([file.oldPath]) ?? [])]
    .filter(([path]) => snapshot.has(path) && !changed.has(path))
    .slice(0, 2)
    .map(([path, together]) => ({
      path,
      signal: "coChange",
      keywords,
      lines: 16,
      strength: ({ words }) => together * (words.length > 0 ? 1 : 0.5),
      reason: `usually changes with ${fileNameOf(file.path)}`,
    }));
}

/** Tests, configuration, similar code and files that change together: of each, the passage closest to the change. */
export async function gatherNeighbours(
  sources: Sources,
  edits: Edit[],
  history?: History,
): Promise<Candidate[]> {
  const changed = new Set(edits.map(({ file }) => file.path));
  const found = edits.slice(0, MAX_EDITS).flatMap((edit) => {
    const keywords = weighWords(sources.snapshot, changedWords(edit));
    const leads = [
      ...testLeads(sources, edit, keywords),
      ...configLeads(sources, edit, keywords),
      ...similarLeads(sources, edit, keywords, changed),
      ...coChangeLeads(sources, edit, keywords, changed, history),
    ];
    return leads
      .filter(({ path }) => !changed.has(path) && sources.snapshot.sizeOf(path) <= MAX_FILE_BYTES)
      .map(async ({ path, signal, reason, ...lead }): Promise<Candidate[]> => {
        const source = await sources.skimmed(path);
        if (!source) return [];
        const isShort =
          source.lines.length <= 2 * lead.lines && (signal === "coChange" || signal === "siblingTest");
        const whole = isShort
          ? { startLine: 1, endLine: source.lines.length, words: [], share: 0 }
          : undefined;
        const passage = bestPassage(source, lead.keywords, lead.lines) ?? whole;
        if (!passage) return [];
        const { startLine, endLine } = passage;
        return [
          {
            source,
            startLine,
            endLine,
            signal,
            reason,
            strength: lead.strength(passage),
            serves: [edit.file.path],
          },
        ];
      });
  });
  return (await Promise.all(found)).flat();
}
