import type { AttachmentRecord } from "../artifact/attachments.ts";
import type { Change } from "../change/change.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import type { Attachment, Surroundings } from "../ports/surroundings.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { count } from "../text/count.ts";
import { digest } from "../text/digest.ts";
import { groupBy } from "../text/group-by.ts";
import { joinPath } from "../text/paths.ts";
import { estimateTokens } from "../text/tokens.ts";
import { droppedNames } from "./dropped-names.ts";
import { findUsages, type OtherRepository, openOther } from "./other-repositories.ts";

/** Masked, and cut to its budget. */
export interface Attached extends Attachment, Pick<AttachmentRecord, "tokens" | "state"> {
  /** The same for as long as it says the same, wherever its lines move. */
  key: string;
}

export interface Attachments {
  /** What a model may be shown. */
  items: Attached[];
  repositories: OtherRepository[];
  /** For the artifact. Look-ups add to it. */
  records: AttachmentRecord[];
  notes: string[];
  /** A read failed, so what is absent may still be there. */
  incomplete: boolean;
}

export function noAttachments(): Attachments {
  return { items: [], repositories: [], records: [], notes: [], incomplete: false };
}

/** In tokens. Each kind has its own, so that a flood of annotations cannot push an issue out. */
const BUDGETS: Record<Attachment["kind"], { each: number; all: number }> = {
  issue: { each: 2000, all: 4000 },
  comment: { each: 200, all: 6000 },
  check: { each: 300, all: 1200 },
  annotation: { each: 120, all: 2000 },
  usage: { each: 300, all: 2500 },
};
/** What a heading takes. */
const FRAME_TOKENS = 15;

function fit(attachments: readonly Attachment[], mask: Redactor["mask"]): Attached[] {
  const spent = new Map<string, number>();
  return attachments.map((attachment) => {
    const { kind, path } = attachment;
    const { each, all } = BUDGETS[kind];
    const left = all - (spent.get(kind) ?? 0) - FRAME_TOKENS;
    const name = mask(attachment.name).replace(/\s+/g, " ").slice(0, 200);
    // Masked whole before it is cut, since part of a secret would not be recognized.
    const whole = left > 0 ? mask(attachment.text) : "";
    const size = estimateTokens(whole);
    const tokens = Math.min(size, each);
    const state = left <= 0 || tokens > left ? "omitted" : tokens < size ? "cut" : "whole";
    if (state !== "omitted") spent.set(kind, all - left + tokens);
    const text =
      state === "cut" ? `${whole.slice(0, Math.floor((whole.length * tokens) / size))} [cut]` : whole;
    const key = digest(kind, name, path, kind === "usage" ? text.replace(/^\d+ /gm, "") : text).slice(0, 12);
    return { ...attachment, name, text, tokens, state, key };
  });
}

/** Makes what surrounds a change safe to show, and adds the uses of what it renames in other repositories. */
export async function attach(
  { attachments = [], repositories: related = [], notes = [], incomplete = false }: Surroundings,
  change: Change,
  snapshot: Snapshot,
  redactor: Redactor,
): Promise<Attachments> {
  const result: Attachments = { ...noAttachments(), notes: [...notes], incomplete };
  result.repositories = related.map((other) =>
    openOther(other, redactor, (note) => {
      result.notes.push(note);
      result.incomplete = true;
    }),
  );
  const readable = change.files.filter(({ path, oldPath }) => ![path, oldPath].some(redactor.isDenied));
  const paths = new Set(readable.map(({ path }) => path));
  const names = related.length > 0 ? droppedNames(readable, snapshot, redactor) : [];
  // A remark on a denied file may quote it.
  const relevant = attachments
    .map((attachment) => ({ ...attachment, path: attachment.path && joinPath(attachment.path) }))
    .filter(({ path }) => path === undefined || paths.has(path));
  const all = fit([...relevant, ...(await findUsages(names, result.repositories))], redactor.mask);

  const omitted = all.filter(({ state }) => state === "omitted");
  for (const [kind, { length }] of groupBy(omitted, (item) => item.kind))
    result.notes.push(`${count(length, kind)} did not fit the budget for attachments.`);
  result.items = all.filter(({ state }) => state !== "omitted");
  result.records = all;
  return result;
}

/** The keys of what a file's search rests on. An issue concerns every file; the finder sees no comment. */
export function keysFor({ items }: Attachments, path: string): string[] {
  return items
    .filter((item) => item.kind === "issue" || (item.path === path && item.kind !== "comment"))
    .map(({ kind, key }) => `${kind} ${key}`);
}

/**
 * Whether a review that saw `keys` still holds. An issue or a use that has gone may have ended a finding.
 * Annotations go with every push, and that says nothing.
 */
export function isCoveredBy(keys: readonly string[], attachments: Attachments, path: string): boolean {
  const now = keysFor(attachments, path);
  const mayGo = (key: string) => attachments.incomplete || key.startsWith("annotation");
  return now.every((key) => keys.includes(key)) && keys.every((key) => now.includes(key) || mayGo(key));
}
