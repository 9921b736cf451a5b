import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { digest } from "../text/digest.ts";
import { isRetired, type MemoryEntry, type Scope, type SuppressionContext } from "./memory.ts";

/** A reviewer is shown no more of one entry. */
export const MAX_ENTRY_LENGTH = 1000;

export const EXPIRY_FORMS = "30d, 6w or a future date such as 2030-01-31";
const UNIT_MS = { d: 86_400_000, w: 7 * 86_400_000 };

/** Nothing unless the text is one of `EXPIRY_FORMS`. A date ends as its day begins, in UTC. */
export function parseExpiry(text: string, now: Date): string | undefined {
  const [, amount, unit] = /^(\d{1,4})([dw])$/.exec(text.toLowerCase()) ?? [];
  const date = z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).data;
  const time =
    unit === "d" || unit === "w" ? now.getTime() + Number(amount) * UNIT_MS[unit] : Date.parse(date ?? "");
  return time > now.getTime() ? new Date(time).toISOString() : undefined;
}

export interface Statement {
  /** The same seed gives the same id, so a request that is repeated adds nothing. */
  seed: string;
  /** With its secrets masked. */
  content: string;
  author: string | undefined;
  now: Date;
  files: string[];
  expiresAt: string | undefined;
  /** The comment that made it. */
  url?: string | undefined;
}

export function newEntry(type: string, statement: Statement, context: MemoryEntry["context"]): MemoryEntry {
  const { seed, content, author, now, files, expiresAt, url } = statement;
  return {
    id: `${type[0]}-${digest(seed).slice(0, 10)}`,
    type,
    content,
    metadata: { createdAt: now.toISOString(), author, relatedFiles: files, url },
    status: "active",
    expiresAt,
    context,
  };
}

export function newSuppression(statement: Statement, context: SuppressionContext): MemoryEntry {
  return newEntry("suppression", statement, context);
}

export function newDecision(statement: Statement, scope: Scope): MemoryEntry {
  return newEntry("decision", statement, { scope });
}

/** A dismissal in another change is someone else's decision, and stays. */
function subjectOf({ type, content, metadata, context }: MemoryEntry): unknown[] {
  return type === "suppression"
    ? [type, context?.fingerprint, context?.sourcePR]
    : [type, content, metadata.relatedFiles];
}

/** The entry takes the place of any that says the same thing, and those stay as a record. */
export function withEntry(entries: readonly MemoryEntry[], entry: MemoryEntry): MemoryEntry[] {
  const isReplaced = (other: MemoryEntry) =>
    !isRetired(other) && isDeepStrictEqual(subjectOf(other), subjectOf(entry));
  const others = entries.filter(({ id }) => id !== entry.id);
  return [...others.map((other) => (isReplaced(other) ? { ...other, status: "superseded" } : other)), entry];
}

/** Archived copies of the entries with this id or fingerprint. Deleting would let a copy kept elsewhere apply. */
export function archived(entries: readonly MemoryEntry[], name: string): MemoryEntry[] {
  return entries
    .filter(({ id, context }) => id === name || context?.fingerprint === name.toLowerCase())
    .map((entry) => ({ ...entry, status: "archived" }));
}
