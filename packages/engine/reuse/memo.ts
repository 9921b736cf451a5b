import * as z from "zod";
import { OpenQuestion, WalkthroughStep } from "../artifact/artifact.ts";
import { Requirement } from "../artifact/attachments.ts";
import { Finding } from "../artifact/finding.ts";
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
  /** The keys of the attachments that concerned it. */
  attachments: z.array(z.string()).default([]),
  requirements: z.array(Requirement).default([]),
  questions: z.array(OpenQuestion),
  contradictions: z.array(z.string()),
  /** Set when the model read a sample of bulk data. */
  sampled: z.string().optional(),
  /** A hash of the focus with which it was read. */
  focus: z.string().optional(),
});
export type FileResult = z.infer<typeof FileResult>;

export const Recheck = z.object({ state: z.enum(["fixed", "present", "unsure"]), reason: z.string() });
export type Recheck = z.infer<typeof Recheck>;

const Verdict = Recheck.extend({
  /** The patches that bear on the finding. It is checked again when they differ, or if its re-check went unanswered. */
  basis: z.array(z.string()),
  unanswered: z.boolean().optional(),
});
export type Verdict = z.infer<typeof Verdict>;

/** A walkthrough as it is kept. `row` counts the patch's new lines, which a rebase leaves alone; -1 is none. */
const Outline = z.object({
  steps: z.array(WalkthroughStep.omit({ attention: true })),
  attention: z.array(z.object({ path: z.string(), row: z.int(), why: z.string() })),
});
export type Outline = z.infer<typeof Outline>;

/** What the last review of a change concluded. Without it the next one costs more and says the same. */
const Memo = z.object({
  version: z.literal(1),
  head: z.string(),
  afresh: z.string().optional(),
  summary: z.string(),
  outline: Outline.optional(),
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
