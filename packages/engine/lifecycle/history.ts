import type { EarlierFinding, Waiver } from "../artifact/finding.ts";
import { type Comment, type Discussion, type People, type Thread, waiverOf } from "./discussion.ts";
import {
  isFromRiffle,
  type LedgerEntry,
  readMarker,
  type SummaryMarker,
  type ThreadMarker,
} from "./marker.ts";

export interface OwnThread {
  thread: Thread;
  marker: ThreadMarker;
  /** The comment that holds the marker: the first, unless a later account had to answer instead of edit. */
  holder: Comment;
}

export interface TrackedThread extends OwnThread {
  standing: EarlierFinding["standing"];
  waiver?: Waiver | undefined;
  /** A person reopened it, so it stays open. */
  reopened: boolean;
}

export interface Summary {
  comment: Comment;
  marker: SummaryMarker;
}

/** What Riffle has posted on a change, and what people did with it. Keyed by fingerprint. */
export interface History {
  summary: Summary | undefined;
  threads: Map<string, TrackedThread>;
  /** Findings that have no thread, or whose thread was deleted. */
  threadless: Map<string, LedgerEntry>;
}

export function ownThread(thread: Thread): OwnThread | undefined {
  const [first, ...later] = thread.comments.map((holder) => {
    const marker = readMarker("thread", holder);
    return marker && { thread, marker, holder };
  });
  return first && (later.findLast(Boolean) ?? first);
}

export function ownSummaries({ comments }: Discussion): Summary[] {
  return comments.flatMap((comment) => {
    const marker = readMarker("summary", comment);
    return marker ? [{ comment, marker }] : [];
  });
}

/** The first that shows the newest review. A former account's counts only until this account has its own. */
export function findSummary(discussion: Discussion): Summary | undefined {
  const all = ownSummaries(discussion);
  const editable = all.filter(({ comment }) => comment.editable);
  const time = ({ marker }: Summary) => marker.review?.createdAt ?? "";
  return (editable.length > 0 ? editable : all).toSorted((a, b) => time(b).localeCompare(time(a)))[0];
}

async function resolutionOf({ thread, marker }: OwnThread, entry: LedgerEntry | undefined, people: People) {
  const { resolvedBy } = thread;
  if (!thread.resolved || thread.resolvedByPush) return [];
  // Under a personal token Riffle and its owner share an account: only Riffle's own record tells them apart.
  const isOwn =
    thread.resolvedByUs &&
    ((marker.state !== "open" && marker.state !== "reopened") || entry?.resolution === "riffle");
  const isMembers =
    resolvedBy && !resolvedBy.isBot && !isOwn && (await people.roleOf(resolvedBy)) !== "outsider";
  const now = isMembers ? [await waiverOf("resolved", resolvedBy, people)] : [];
  // A decision outlasts its maker's membership.
  if (entry?.resolution !== "member") return now;
  return [...now, entry.waiver ?? now[0] ?? (await waiverOf("resolved", undefined, people))];
}

/** The marker says who dismissed it. Where it does not, that was the last person who wrote in the thread. */
async function dismissalOf(
  { thread, marker: { state, finding } }: OwnThread,
  people: People,
): Promise<Waiver[]> {
  if (state !== "dismissed" && state !== "withdrawn") return [];
  const upToReply = thread.comments.slice(0, thread.comments.findLastIndex(isFromRiffle));
  return [
    finding.waiver ??
      (await waiverOf(state, upToReply.findLast((comment) => !isFromRiffle(comment))?.author, people)),
  ];
}

async function track(own: OwnThread, entry: LedgerEntry | undefined, people: People): Promise<TrackedThread> {
  const { state } = own.marker;
  const waivers = [...(await dismissalOf(own, people)), ...(await resolutionOf(own, entry, people))];
  const waiver = waivers.find(({ entitled }) => entitled) ?? (state === "fixed" ? undefined : waivers[0]);
  if (waiver) return { ...own, standing: "settled", waiver, reopened: false };
  const wasResolved = entry?.resolution === "member" || (entry?.resolution === "riffle" && state === "fixed");
  const reopened = state === "reopened" || (wasResolved && !own.thread.resolved);
  return { ...own, standing: state === "fixed" && !reopened ? "fixed" : "open", reopened };
}

export async function readHistory(discussion: Discussion, people: People): Promise<History> {
  const summary = findSummary(discussion);
  const ledger = new Map(summary?.marker.ledger.map((entry) => [entry.fingerprint, entry]));
  const threads = new Map<string, TrackedThread>();
  for (const own of discussion.threads.flatMap((thread) => ownThread(thread) ?? [])) {
    const { fingerprint } = own.marker.finding;
    const tracked = await track(own, ledger.get(fingerprint), people);
    // A decision on a duplicate is a decision on the finding.
    const first = threads.get(fingerprint);
    if (!first || (tracked.waiver && !first.waiver?.entitled)) threads.set(fingerprint, tracked);
  }

  const threadless = new Map<string, LedgerEntry>();
  for (const [fingerprint, entry] of ledger) {
    if (threads.has(fingerprint)) continue;
    const isWaived = entry.standing === "settled" || (entry.threaded && entry.standing === "open");
    const waiver =
      isWaived &&
      (entry.waiver ?? (await waiverOf(entry.threaded ? "deleted" : "dismissed", undefined, people)));
    threadless.set(fingerprint, waiver ? { ...entry, standing: "settled", waiver } : entry);
  }
  return { summary, threads, threadless };
}

/** The findings of earlier reviews, as `review()` takes them. */
export function earlierFindings({ threads, threadless }: History): EarlierFinding[] {
  return [
    ...[...threads.values()].map(({ marker, standing, waiver }) => ({ ...marker.finding, standing, waiver })),
    ...[...threadless.values()].map(({ threaded, resolution, ...finding }) => finding),
  ];
}
