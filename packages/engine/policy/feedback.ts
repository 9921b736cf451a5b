import * as z from "zod";
import { type FindingIdentity, MODEL_SOURCE } from "../artifact/finding.ts";
import { clipAtWord } from "./fit.ts";
import { asSuppression, isInForce, isRetired, type MemoryEntry } from "./memory.ts";
import { MAX_ENTRY_LENGTH, newEntry, type Statement } from "./memory-entries.ts";
import type { Policy } from "./policy.ts";

const FeedbackContext = z.object({
  signal: z.enum(["thumbs-down", "withdrawn"]),
  sourcePR: z.int(),
  fingerprint: z.string(),
  title: z.string(),
  category: z.string(),
  evidence: z.string(),
});
type FeedbackContext = z.infer<typeof FeedbackContext>;

/** A finding that the team did not want: dismissed, withdrawn or voted down. */
export interface Rejection {
  id: string;
  /** A feedback's signal, or a dismissal's type. */
  how: string;
  reason: string;
  fingerprint: string;
  title?: string | undefined;
  category?: string | undefined;
  evidence?: string | undefined;
  sourcePR?: number | string | undefined;
  path: string;
  url: string | undefined;
  createdAt: string;
}

/** Nobody asks for these entries, so they must not pile up. */
const MAX_FEEDBACK = 300;

const feedbackIn = ({ type, context }: MemoryEntry) =>
  type === "feedback" ? FeedbackContext.safeParse(context).data : undefined;

export function asRejection(entry: MemoryEntry): Rejection | undefined {
  const { id, content: reason, metadata } = entry;
  const [dismissal, feedback] = [asSuppression(entry), feedbackIn(entry)];
  const [about, how] = [dismissal ?? feedback, dismissal?.feedbackType ?? feedback?.signal];
  // A duplicate says nothing against the finding itself.
  if (!about || !how || how === "duplicate") return undefined;
  const path = dismissal?.path ?? metadata.relatedFiles?.[0] ?? "";
  const url = z.string().safeParse(metadata.url).data;
  return { ...about, id, how, reason, path, url, createdAt: metadata.createdAt ?? "" };
}

/** Newest first. */
export function rejectionsIn({ config, memory }: Policy, now: Date): Rejection[] {
  return memory
    .filter((entry) => config.memory.suppressionEnabled && isInForce(entry, now))
    .flatMap((entry) => asRejection(entry) ?? [])
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt) || a.id.localeCompare(b.id));
}

/** A finding has one entry in each change. No verifier sees a model-free check's, so that gets none. */
export function newFeedback(
  { source, path, ...finding }: FindingIdentity,
  context: Pick<FeedbackContext, "signal" | "sourcePR">,
  said: Pick<Statement, "content" | "author" | "now" | "url">,
): MemoryEntry[] {
  if (source !== MODEL_SOURCE) return [];
  const seed = `${context.sourcePR} ${finding.fingerprint}`;
  const content = clipAtWord(said.content, MAX_ENTRY_LENGTH);
  const statement = { ...said, seed, content, files: [path], expiresAt: undefined };
  return [newEntry("feedback", statement, FeedbackContext.parse({ ...finding, ...context }))];
}

/**
 * `added` replace the entries with their ids, but for those that a person had Riffle forget. With `counted`, they
 * are all the thumbs of that change, so one that was taken back goes.
 */
export function withFeedback(
  entries: readonly MemoryEntry[],
  added: readonly MemoryEntry[],
  counted?: number,
): MemoryEntry[] {
  const known = new Map(entries.map((entry) => [entry.id, entry]));
  const isWithdrawal = (entry: MemoryEntry) => feedbackIn(entry)?.signal === "withdrawn";
  for (const entry of entries) {
    const isCounted = counted !== undefined && feedbackIn(entry)?.sourcePR === counted;
    if (isCounted && !isWithdrawal(entry) && !isRetired(entry) && !added.some(({ id }) => id === entry.id))
      known.delete(entry.id);
  }
  for (const entry of added) {
    const earlier = known.get(entry.id);
    if (earlier && (isRetired(earlier) || isWithdrawal(earlier))) continue;
    const createdAt = earlier?.metadata.createdAt ?? entry.metadata.createdAt;
    known.set(entry.id, { ...entry, metadata: { ...entry.metadata, createdAt } });
  }
  for (const { id } of [...known.values()].filter(feedbackIn).slice(0, -MAX_FEEDBACK)) known.delete(id);
  return [...known.values()];
}
