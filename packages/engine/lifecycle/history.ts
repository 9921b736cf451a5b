import type { EarlierFinding } from "../artifact/finding.ts";
import type { Account, Comment, Discussion, Thread } from "./discussion.ts";
import { type LedgerEntry, readMarker, type SummaryMarker, type ThreadMarker } from "./marker.ts";

export interface OwnThread {
  thread: Thread;
  marker: ThreadMarker;
  /** The comment that holds the marker: the first, unless a later account had to answer instead of edit. */
  holder: Comment;
}

export interface TrackedThread extends OwnThread {
  standing: EarlierFinding["standing"];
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

type IsMember = (account: Account) => Promise<boolean>;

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

async function resolvedByMember(own: OwnThread, entry: LedgerEntry | undefined, isMember: IsMember) {
  const { thread, marker } = own;
  if (!thread.resolved || thread.resolvedByPush) return false;
  if (entry?.resolution === "member") return true;
  if (!thread.resolvedBy || thread.resolvedBy.isBot) return false;
  // Under a personal token Riffle and its owner share an account: only Riffle's own record tells them apart.
  if (thread.resolvedByUs && (marker.state === "fixed" || entry?.resolution === "riffle")) return false;
  return isMember(thread.resolvedBy);
}

async function track(
  own: OwnThread,
  entry: LedgerEntry | undefined,
  isMember: IsMember,
): Promise<TrackedThread> {
  const { state } = own.marker;
  if (state === "dismissed" || state === "withdrawn" || (await resolvedByMember(own, entry, isMember))) {
    return { ...own, standing: "settled", reopened: false };
  }
  const wasResolved = entry?.resolution === "member" || (entry?.resolution === "riffle" && state === "fixed");
  const reopened = state === "reopened" || (wasResolved && !own.thread.resolved);
  return { ...own, standing: state === "fixed" && !reopened ? "fixed" : "open", reopened };
}

export async function readHistory(discussion: Discussion, isMember: IsMember): Promise<History> {
  const answers = new Map<string, boolean>();
  const askOnce: IsMember = async (account) => {
    const answer = answers.get(account.id) ?? (await isMember(account));
    answers.set(account.id, answer);
    return answer;
  };

  const summary = findSummary(discussion);
  const ledger = new Map(summary?.marker.ledger.map((entry) => [entry.fingerprint, entry]));
  const threads = new Map<string, TrackedThread>();
  for (const own of discussion.threads.flatMap((thread) => ownThread(thread) ?? [])) {
    const { fingerprint } = own.marker.finding;
    const tracked = await track(own, ledger.get(fingerprint), askOnce);
    // A decision on a duplicate is a decision on the finding.
    if (!threads.has(fingerprint) || tracked.standing === "settled") threads.set(fingerprint, tracked);
  }

  const threadless = new Map<string, LedgerEntry>();
  for (const [fingerprint, entry] of ledger) {
    if (threads.has(fingerprint)) continue;
    threadless.set(fingerprint, entry.threaded ? { ...entry, standing: "settled" } : entry);
  }
  return { summary, threads, threadless };
}

/** The findings of earlier reviews, as `review()` takes them. `isMember` is asked once for each resolver. */
export async function readEarlierFindings(
  discussion: Discussion,
  isMember: IsMember,
): Promise<EarlierFinding[]> {
  const { threads, threadless } = await readHistory(discussion, isMember);
  return [
    ...[...threads.values()].map(({ marker, standing }) => ({ ...marker.finding, standing })),
    ...[...threadless.values()].map(({ threaded, resolution, ...finding }) => finding),
  ];
}
