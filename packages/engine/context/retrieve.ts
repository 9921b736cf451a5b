import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import type { Mask } from "../redaction/redactor.ts";
import type { ContextSettings } from "./candidate.ts";
import { fit, tokenBudget } from "./fit.ts";
import { gatherCallers } from "./gather/callers.ts";
import { gatherDefinitions } from "./gather/definitions.ts";
import { gatherDroppedImports } from "./gather/dropped-imports.ts";
import { editOf } from "./gather/edit.ts";
import { gatherImplementers } from "./gather/implementers.ts";
import { gatherKeys } from "./gather/keys.ts";
import { gatherByMeaning, type SemanticSearch } from "./gather/meaning.ts";
import { gatherNeighbours } from "./gather/neighbours.ts";
import type { History } from "./history/history.ts";
import type { Snapshot } from "./index/snapshot.ts";
import { rank } from "./rank.ts";
import type { Shown } from "./selection.ts";
import type { Snippet } from "./snippet.ts";
import { sourcesOf } from "./structure/sources.ts";

interface RetrievalRequest {
  snapshot: Snapshot;
  /** The files under review. */
  files: readonly ChangedFile[];
  /** New-side lines that the prompt holds already. */
  shown: Shown;
  settings: ContextSettings;
  /** The part of the budget that this call may spend, from 0 to 1. */
  budgetShare?: number | undefined;
  /** Must keep line numbers true. */
  mask: Mask;
  history?: History | undefined;
  semantic?: SemanticSearch | undefined;
}

/** The code outside the diff that bears on it most, within the budget, and the best of what did not fit. */
export async function retrieveContext(
  request: RetrievalRequest,
): Promise<{ snippets: Snippet[]; omitted: Snippet[] }> {
  const { snapshot, files, shown, settings, budgetShare = 1, mask, history, semantic } = request;
  const readable = files.filter(
    ({ kind, path }) => kind === "text" && !["lock", "generated"].includes(fileType(path)),
  );
  const stored = sourcesOf(snapshot);
  const edits = await Promise.all(readable.map((file) => editOf(stored, file, mask)));
  // The changed files are parsed already.
  const edited = new Map(edits.map(({ source }) => [source.path, source]));
  const outlined = async (path: string) => (snapshot.has(path) && edited.get(path)) || stored.outlined(path);
  const sources = { ...stored, outlined };

  const found = await Promise.all([
    gatherDroppedImports(sources, edits),
    gatherDefinitions(sources, edits),
    gatherCallers(sources, edits, shown, tokenBudget(settings)),
    gatherImplementers(sources, edits),
    gatherKeys(sources, edits),
    gatherNeighbours(sources, edits, settings.ranking, history),
    semantic && settings.ranking.weights.vectors > 0 ? gatherByMeaning(sources, edits, semantic) : [],
  ]);

  const changed = new Set(files.map(({ path }) => path));
  const loadable = found.flat().filter(({ source }) => snapshot.has(source.path));
  const ranked = rank(loadable, settings.ranking, changed, history);
  return fit({ ranked, changed, shown, settings, share: budgetShare, mask });
}
