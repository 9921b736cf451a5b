import { globMatcher } from "../text/glob.ts";
import { clip } from "../text/lines.ts";
import { clipAtWord } from "./fit.ts";
import { GUIDING_TYPES, inScope, isInForce, type MemoryEntry, Scope } from "./memory.ts";
import { MAX_ENTRY_LENGTH } from "./memory-entries.ts";
import { isRiverReviewSuppression } from "./memory-file.ts";
import type { Policy } from "./policy.ts";

const filesOf = (entry: MemoryEntry) => entry.metadata.relatedFiles ?? [];

function concerns(entry: MemoryEntry, paths: readonly string[]): boolean {
  const files = filesOf(entry);
  const scope = Scope.catch("file").parse(entry.context?.scope);
  // These are paths, in which only `*` is special.
  const globs = files.map((file) => file.replace(/[[\]{}()!]/g, "\\$&"));
  const matches = globMatcher(globs.map((glob) => (glob.includes("*") ? glob : `/${glob}`)));
  return paths.some((path) => inScope({ scope, files }, path) || matches(path));
}

function wording(entry: MemoryEntry): string {
  const kind = entry.type === "suppression" ? "dismissed before" : entry.type;
  const where = filesOf(entry).length > 0 ? `, in ${clip(filesOf(entry).join(", "), 200)}` : "";
  return `(${kind}${where}) ${clipAtWord(entry.content.trim(), MAX_ENTRY_LENGTH)}`;
}

/** Decisions and conventions that concern these files: those that name files first, then the newest. */
export function rememberedFor(
  policy: Policy,
  paths: readonly string[],
  now: Date,
): { id: string; text: string }[] {
  const guides = (entry: MemoryEntry) =>
    GUIDING_TYPES.includes(entry.type) ||
    (policy.config.memory.suppressionEnabled && isRiverReviewSuppression(entry));
  const specific = (entry: MemoryEntry) => Number(filesOf(entry).length > 0);
  const created = (entry: MemoryEntry) => entry.metadata.createdAt ?? "";
  return policy.memory
    .filter(
      (entry) => guides(entry) && entry.content.trim() && isInForce(entry, now) && concerns(entry, paths),
    )
    .sort(
      (a, b) => specific(b) - specific(a) || created(b).localeCompare(created(a)) || a.id.localeCompare(b.id),
    )
    .map((entry) => ({ id: entry.id, text: wording(entry) }));
}
