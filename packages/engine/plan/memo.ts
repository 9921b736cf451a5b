import * as z from "zod";
import { OpenQuestion } from "../artifact/artifact.ts";
import { type EarlierFinding, Finding } from "../artifact/finding.ts";
import { commitOf } from "../artifact/rules.ts";
import type { Earlier } from "../findings/carry.ts";
import { Recheck } from "../findings/outcome.ts";
import type { Cache } from "../ports/cache.ts";
import { readCached, writeCached } from "../text/cached-json.ts";
import { digest } from "../text/digest.ts";

const FileResult = z.object({
  /** The patch and the set-up under which it was reviewed. */
  key: z.string(),
  head: z.string(),
  /** Hashes of the names around its edits. */
  names: z.array(z.string()),
  /** The enclosing functions, and the code from outside the change that the model was shown for this file. */
  context: z.array(z.object({ path: z.string(), blob: z.string().optional(), text: z.string() })),
  questions: z.array(OpenQuestion),
  contradictions: z.array(z.string()),
});
export type FileResult = z.infer<typeof FileResult>;

const Verdict = z.object({
  /** The patches that bear on the finding. It is checked again when they differ. */
  basis: z.array(z.string()),
  state: Recheck.shape.state,
  reason: z.string(),
});
export type Verdict = z.infer<typeof Verdict>;

/** What the last review of a change concluded. Without it the next one costs more and says the same. */
const Memo = z.object({
  version: z.literal(1),
  base: z.string(),
  head: z.string(),
  afresh: z.string().optional(),
  summary: z.string(),
  files: z.array(z.tuple([z.string(), FileResult])),
  findings: z.array(z.object({ finding: Finding, dismissedAs: z.string().optional() })),
  verdicts: z.record(z.string(), Verdict),
});
export type Memo = z.infer<typeof Memo>;

const keyOf = (changeId: string) => `memos/${digest(changeId)}`;

export function readMemo(cache: Cache, changeId: string): Promise<Memo | undefined> {
  return readCached(cache, keyOf(changeId), Memo);
}

export function writeMemo(cache: Cache, changeId: string, memo: Memo): Promise<void> {
  return writeCached(cache, keyOf(changeId), memo);
}

/**
 * The posted findings, with the memo's detail and newer positions, and those that only the memo knows. The
 * last review's publication may have been overtaken or may still be under way, and its findings must keep
 * their fingerprints either way.
 */
export function withRemembered(posted: readonly EarlierFinding[], memo: Memo | undefined): Earlier[] {
  const all = new Map<string, Earlier>(posted.map((finding) => [finding.fingerprint, finding]));
  for (const { finding, dismissedAs } of memo?.findings ?? []) {
    const known = all.get(finding.fingerprint);
    const commit = memo ? commitOf(finding.side, memo) : "";
    all.set(finding.fingerprint, {
      ...finding,
      commit,
      details: finding,
      dismissedAs,
      standing: known?.standing ?? "open",
      unposted: !known,
    });
  }
  return [...all.values()];
}
