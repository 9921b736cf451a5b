import type { ChangedFile } from "../change/change.ts";
import { type Listing, shownLines } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { isData } from "../code/sample.ts";
import { readCommitHistory } from "../context/history/read.ts";
import { retrieveContext } from "../context/retrieve.ts";
import { searchByMeaning } from "../context/semantic/search.ts";
import type { Snippet } from "../context/snippet.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Config } from "../policy/config.ts";
import type { Cache } from "../ports/cache.ts";

export interface RelatedCode {
  snippets: Snippet[];
  /** The best of what did not fit. */
  omitted: Snippet[];
  notes: string[];
}

interface Retrieving {
  /** The files that a model reads now, and all that it may read. */
  pending: readonly ChangedFile[];
  reviewable: readonly ChangedFile[];
  settings: Config["context"];
  code: MaskedCode;
  cache: Cache;
  /** For the search by meaning. */
  gateway: Gateway | undefined;
  embedderId: string | undefined;
}

/** A push to a part of the change gets that part of the context budget, but no less than this. */
const LEAST_SHARE = 0.1;

const changedLines = (files: readonly ChangedFile[]) =>
  files.reduce((sum, file) => sum + (isData(file) ? 1 : file.additions + file.deletions), 0);

/** The code outside the diff that the reviewers get before they ask. */
export async function retrieveRelated(
  listings: readonly Listing[],
  retrieving: Retrieving,
): Promise<RelatedCode> {
  const { pending, reviewable, settings, code, cache, gateway, embedderId } = retrieving;
  const { snapshot, repository, redactor, change } = code;
  const files = [...new Set(listings.map(({ file }) => file))].filter((file) => !isData(file));
  if (files.length === 0) return { snippets: [], omitted: [], notes: [] };
  const notes: string[] = [];
  const onSkipped = (reason: string) => notes.push(`The search by meaning was skipped: ${reason}`);
  const context = await retrieveContext({
    snapshot,
    files,
    settings,
    mask: redactor.mask,
    shown: shownLines(listings),
    budgetShare: Math.max(LEAST_SHARE, changedLines(pending) / changedLines(reviewable)),
    history: await readCommitHistory({ repository, cache, commit: change.base }),
    semantic:
      gateway && embedderId
        ? (queries, limit) =>
            searchByMeaning({ snapshot, cache, gateway, embedderId, onSkipped }, queries, limit)
        : undefined,
  });
  return { ...context, notes };
}
