import * as z from "zod";
import { Fingerprint, isAtLeast, Severity } from "../artifact/finding.ts";
import { FormatVersion, listOf } from "./fields.ts";

export const MEMORY_PATH = ".riffle/memory/index.json";

export const FeedbackType = z.enum([
  "accepted_risk",
  "false_positive",
  "wont_fix",
  "not_relevant",
  "duplicate",
]);
export type FeedbackType = z.infer<typeof FeedbackType>;

export const Scope = z.enum(["file", "subsystem", "global"]);
export type Scope = z.infer<typeof Scope>;

const Timestamp = z
  .string()
  .refine(
    (text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)),
    "expected a date such as 2030-01-31",
  );

export const GUIDING_TYPES = ["decision", "adr", "pattern", "wontfix"];
export const STATUSES = ["active", "superseded", "archived"];

/** One of these words however it was typed. Any other text may be another tool's, and stays as it is. */
function wordOrOther(words: string[]) {
  const letters = (text: string) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  return z.string().overwrite((text) => words.find((word) => word === letters(text)) ?? text);
}

/** Loose throughout, so that entries and fields of other tools survive a rewrite of the file. */
export const MemoryEntry = z.looseObject({
  id: z.string().min(1),
  type: wordOrOther(["suppression", "feedback", ...GUIDING_TYPES]),
  content: z.string().default(""),
  metadata: z
    .looseObject({
      createdAt: z.string().optional(),
      author: z.string().optional(),
      relatedFiles: listOf(z.string()).optional(),
    })
    .default({}),
  status: wordOrOther(STATUSES).optional(),
  expiresAt: Timestamp.nullish(),
  context: z.record(z.string(), z.unknown()).optional(),
});
export type MemoryEntry = z.infer<typeof MemoryEntry>;

export const MemoryFile = z.looseObject({
  version: FormatVersion.default("1"),
  entries: z.array(MemoryEntry).default([]),
});
export type MemoryFile = z.infer<typeof MemoryFile>;

export const SuppressionContext = z.looseObject({
  fingerprint: Fingerprint,
  feedbackType: FeedbackType,
  scope: Scope.default("file"),
  severity: Severity.optional(),
  active: z.boolean().default(true),
  sourcePR: z.union([z.int(), z.string()]).optional(),
  duplicateOf: Fingerprint.optional(),
  /** Where the finding was. A candidate in another file is fingerprinted under this path. */
  path: z.string().optional(),
  title: z.string().optional(),
  category: z.string().optional(),
  evidence: z.string().optional(),
});
export type SuppressionContext = z.infer<typeof SuppressionContext>;

export interface Suppression extends SuppressionContext {
  id: string;
  rationale: string;
  author: string | undefined;
  createdAt: string;
  /** `path` and the entry's related files. */
  files: string[];
}

export function isRetired({ status = "active", context }: MemoryEntry): boolean {
  return status !== "active" || context?.active === false;
}

/** One entry for each id. A later list wins, except that an entry retired in any list stays retired. */
export function mergeMemory(...lists: readonly (readonly MemoryEntry[])[]): MemoryEntry[] {
  const merged = new Map<string, MemoryEntry>();
  for (const entry of lists.flat()) {
    const earlier = merged.get(entry.id);
    if (!earlier || !isRetired(earlier) || isRetired(entry)) merged.set(entry.id, entry);
  }
  return [...merged.values()];
}

export function isInForce(entry: MemoryEntry, now: Date): boolean {
  const expired = entry.expiresAt ? Date.parse(entry.expiresAt) <= now.getTime() : false;
  return !isRetired(entry) && !expired;
}

/** The entry as a suppression, unless it is of another type or has no usable fingerprint. */
export function asSuppression(entry: MemoryEntry): Suppression | undefined {
  const context = entry.type === "suppression" ? SuppressionContext.safeParse(entry.context).data : undefined;
  if (!context) return undefined;
  const { relatedFiles = [], author, createdAt = "" } = entry.metadata;
  const files = [...new Set([...(context.path ? [context.path] : []), ...relatedFiles])];
  return { ...context, path: files[0], id: entry.id, rationale: entry.content, author, createdAt, files };
}

interface Remembering {
  memory: readonly MemoryEntry[];
  config: { memory: { suppressionEnabled: boolean } };
}

export function activeSuppressions(policy: Remembering, now: Date): Suppression[] {
  if (!policy.config.memory.suppressionEnabled) return [];
  return policy.memory
    .filter((entry) => isInForce(entry, now))
    .flatMap((entry) => asSuppression(entry) ?? []);
}

export function subsystemOf(path: string): string {
  const folders = path.split("/").slice(0, -1);
  return folders.slice(0, folders[0] === "src" || folders[0] === "packages" ? 2 : 1).join("/");
}

/** A suppression that names no file is bounded by its fingerprint alone, which holds the path. */
export function inScope({ scope, files }: Pick<Suppression, "scope" | "files">, path: string): boolean {
  if (scope === "global" || files.length === 0) return true;
  return files.some((file) => (scope === "file" ? file === path : subsystemOf(file) === subsystemOf(path)));
}

export const GUARD_REASON = "high-severity-requires-accepted-risk";

/** The guard: only an accepted risk hides a major or critical finding. */
export function hides(feedbackType: FeedbackType, severity: Severity): boolean {
  return feedbackType === "accepted_risk" || !isAtLeast(severity, "major");
}
