import type { Candidate, ContextSettings } from "../candidate.ts";
import type { History } from "../history/history.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";
import { bestPassage, changedWords, weighWords } from "./keywords.ts";
import type { Lead, Trail } from "./lead.ts";
import { coChangeLeads, similarLeads } from "./similar.ts";
import { subjectLeads, testLeads } from "./tests.ts";

const FINDERS = [
  ["siblingTest", testLeads],
  ["siblingTest", subjectLeads],
  ["keywords", similarLeads],
  ["coChange", coChangeLeads],
] as const;
const MAX_EDITS = 20;
const MAX_FILE_BYTES = 300_000;

async function follow({ sources, edit }: Trail, lead: Lead): Promise<Candidate[]> {
  const { path, signal, reason, keywords, lines, orWhole } = lead;
  const source = await sources.skimmed(path);
  if (!source) return [];
  const { length } = source.lines;
  const whole =
    orWhole && length <= 2 * lines ? { startLine: 1, endLine: length, words: [], share: 0 } : undefined;
  const passage = bestPassage(source, keywords, lines) ?? whole;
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
}

/** Files that no reference leads to: of each, the passage closest to the change. */
export async function gatherNeighbours(
  sources: Sources,
  edits: Edit[],
  { enabled, weights }: ContextSettings["ranking"],
  history?: History,
): Promise<Candidate[]> {
  const changed = new Set(edits.map(({ file }) => file.path));
  const found = edits.slice(0, MAX_EDITS).flatMap((edit) => {
    const trail = { sources, edit, changed, keywords: weighWords(sources.snapshot, changedWords(edit)) };
    return FINDERS.flatMap(([signal, find]) => (!enabled || weights[signal] > 0 ? find(trail, history) : []))
      .filter(({ path }) => !changed.has(path) && sources.snapshot.sizeOf(path) <= MAX_FILE_BYTES)
      .map((lead) => follow(trail, lead));
  });
  return (await Promise.all(found)).flat();
}
