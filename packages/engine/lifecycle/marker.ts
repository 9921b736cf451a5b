import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as z from "zod";
import { EarlierFinding } from "../artifact/finding.ts";
import { PermanentError } from "../errors.ts";
import type { Comment } from "./discussion.ts";

const VERSION = 1;

/** Only a comment's first line counts, so nothing that the comment quotes can pass for a marker. */
const MARKER_LINE = /^<!-- riffle:([a-z]+):(\d+) (\S*) -->/;

export const ThreadMarker = z.object({
  finding: EarlierFinding.omit({ standing: true }),
  /** `reopened`: by a person, after which Riffle never resolves it. */
  state: z.enum(["open", "fixed", "reopened", "dismissed", "withdrawn"]),
});
export type ThreadMarker = z.infer<typeof ThreadMarker>;

const LedgerEntry = EarlierFinding.extend({
  /** A thread was posted for it. If that is gone, a member deleted it. */
  threaded: z.boolean(),
  /** No comment could be attached to its lines. It gets a thread once one can. */
  unplaced: z.boolean().optional(),
  /** Who had resolved the thread when the summary was written. If it is open now, a person reopened it. */
  resolution: z.enum(["riffle", "member"]).optional(),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

/** A maintainer lifted the gate for this head. */
export const GateOverride = z.object({ head: z.string(), by: z.string(), reason: z.string() });

export const SummaryMarker = z.object({
  /** Absent while the summary holds only a notice. */
  review: z
    .object({
      head: z.string(),
      base: z.string(),
      policy: z.string(),
      createdAt: z.iso.datetime(),
      complete: z.boolean(),
      /** Its check, and whether a gate was set. They stand in for the change's record where there is none. */
      check: z.enum(["success", "neutral", "failure", "skipped"]).optional(),
      gate: z.boolean().optional(),
    })
    .optional(),
  override: GateOverride.optional(),
  ledger: z.array(LedgerEntry),
});
export type SummaryMarker = z.infer<typeof SummaryMarker>;

interface Markers {
  thread: ThreadMarker;
  summary: SummaryMarker;
  reply: { key: string };
}

const schemas: { [Kind in keyof Markers]: z.ZodType<Markers[Kind]> } = {
  thread: ThreadMarker,
  summary: SummaryMarker,
  reply: z.object({ key: z.string() }),
};

export function writeMarker<Kind extends keyof Markers>(kind: Kind, content: Markers[Kind]): string {
  const payload = deflateRawSync(JSON.stringify(schemas[kind].parse(content))).toString("base64");
  return `<!-- riffle:${kind}:${VERSION} ${payload} -->`;
}

/** Under a personal token, only the marker tells Riffle's comments from its owner's. */
export function isFromRiffle({ own, body }: Comment): boolean {
  return own && MARKER_LINE.test(body);
}

/** Anyone can copy a marker, so it counts only on Riffle's own comment. A damaged one counts as none. */
export function readMarker<Kind extends keyof Markers>(
  kind: Kind,
  comment: Comment,
): Markers[Kind] | undefined {
  const [, found, version, payload = ""] = (comment.own && MARKER_LINE.exec(comment.body)) || [];
  if (found !== kind) return undefined;
  if (Number(version) > VERSION) {
    throw new PermanentError(
      `A newer Riffle wrote the comments on this change (marker version ${version}). Upgrade Riffle to review it.`,
    );
  }
  try {
    const json = inflateRawSync(Buffer.from(payload, "base64"), { maxOutputLength: 16 * 1024 * 1024 });
    return schemas[kind].parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}
