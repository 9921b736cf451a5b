import type { Anchor } from "@riffle/engine/artifact/finding";
import type { ChangeDiff } from "@riffle/engine/change/change";
import { PermanentError, RetryableError } from "@riffle/engine/errors";
import type { Conclusion } from "@riffle/engine/lifecycle/conclusion";
import type { Account, Comment, Discussion, Role, Thread } from "@riffle/engine/lifecycle/discussion";
import type { Repository } from "@riffle/engine/ports/repository";
import type { RepositoryRef } from "./event.ts";
import type { SurroundingReads } from "./surroundings.ts";

/** A pull or merge request as it stands now. */
export interface ForgeChange {
  number: number;
  url: string;
  state: "open" | "closed";
  draft: boolean;
  title: string;
  description: string;
  author: Account;
  labels: string[];
  head: string;
  sourceBranch: string;
  targetBranch: string;
  fromFork: boolean;
  updatedAt: string;
}

export interface Branch {
  name: string;
  commit: string;
  protected: boolean;
}

/** Reads of one repository. Failures are `RetryableError` (with the forge's wait) or `PermanentError`. */
export interface ForgeReader extends SurroundingReads {
  ref: RepositoryRef;
  repository: Repository;
  readChange(number: number): Promise<ForgeChange>;
  /** The true merge base and every changed file at `change.head`. Retryable when the head moves meanwhile. */
  readDiff(change: ForgeChange): Promise<ChangeDiff>;
  /** The default branch when no name is given. */
  readBranch(name?: string): Promise<Branch>;
  /** The default branch's tip, in one request. `PermanentError` if the repository is empty. */
  readDefaultCommit(): Promise<string>;
  /** Anyone can read the repository, without signing in. */
  isPublic(): Promise<boolean>;
  readDiscussion(number: number): Promise<Discussion>;
  /** Of a comment in a thread. */
  readReactions(number: number, comment: Comment): Promise<{ up: number; down: number; downBy: Account[] }>;
  /** Asks the forge for the account's real permission, once a job. */
  roleOf: (account: Account) => Promise<Role>;
  /** Surer than `account.isBot`, which on GitLab goes by the name alone. */
  isBot(account: Account): Promise<boolean>;
  listOpenChanges(updatedAfter: Date): Promise<ForgeChange[]>;
  /** Most recently updated first. */
  listMergedChanges(mergedAfter: Date, limit: number): Promise<ForgeChange[]>;
  /** The open changes whose head is this commit, forks and drafts included. */
  listChangesAt(head: string): Promise<ForgeChange[]>;
  /** Who last added the label. Absent if it was removed since, or the forge has no record of who did. */
  readLabeller(number: number, label: string): Promise<Account | undefined>;
}

/** The part of a reader that each adapter's `changes.ts` gives. */
export type ChangeReads = Omit<
  ForgeReader,
  "ref" | "repository" | "readDiff" | "readDiscussion" | "readReactions" | keyof SurroundingReads
>;

export interface NewThread {
  anchor: Anchor;
  body: string;
}

/** The name that branch protection knows the check by. */
export const CHECK_NAME = "Riffle";

export interface Check extends Conclusion {
  head: string;
  /** Absent for a merge queue's commit. */
  number?: number | undefined;
}

/** Whether a check can block a merge. `reason` is plain text that says what to do, and quotes nothing of the change. */
export type Enforcement = { inForce: true } | { inForce: false; reason: string };

/** A commit status knows no neutral or skipped state: both pass. */
export function statusOfCheck({ state }: Check): "running" | "failure" | "success" {
  return state === "running" || state === "failure" ? state : "success";
}

/** The write may or may not have taken effect, and may still land. Read back before trying again. */
export class AmbiguousWriteError extends RetryableError {}

/** The forge answered with a 4xx status, so nothing was written. */
export class RefusedError extends PermanentError {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** The token lacks the permission for this call. */
export class ForbiddenError extends RefusedError {
  constructor(message: string) {
    super(message, 403);
  }
}

/** Writes are sent once and never retried here. */
export interface Forge extends ForgeReader {
  /** GitHub sends them as one review. Returns the threads whose anchors the forge refused; the rest are posted. */
  postThreads(change: ForgeChange, threads: readonly NewThread[]): Promise<{ refused: NewThread[] }>;
  postComment(number: number, body: string): Promise<void>;
  reply(number: number, thread: Thread, body: string): Promise<void>;
  editComment(number: number, comment: Comment, body: string): Promise<void>;
  /** A comment that is already gone is no error. */
  deleteComment(number: number, comment: Comment): Promise<void>;
  setResolved(number: number, thread: Thread, resolved: boolean): Promise<void>;
  /** Creates or updates Riffle's one check on a commit. Safe to repeat. A refusal is an answer, not an error. */
  setCheck(check: Check): Promise<Enforcement>;
}

/** The forges that the operator configured. Each call to `open` builds fresh clients for one job. */
export interface Forges {
  open(ref: RepositoryRef, access: "read"): ForgeReader;
  open(ref: RepositoryRef, access: "write"): Forge;
  /** Looks a repository up by the path that people use. */
  find(forge: RepositoryRef["forge"], path: string): Promise<RepositoryRef>;
  /** The repositories whose webhooks should reach Riffle, as far as any credentials can list them. */
  listRepositories(forge: RepositoryRef["forge"], activeAfter: Date): Promise<RepositoryRef[]>;
}

/** One forge's side of `Forges`. Opened to read, it refuses every write. */
export interface ForgeHost {
  open(ref: RepositoryRef, access: "read" | "write"): Forge;
  find(path: string): Promise<RepositoryRef>;
  listRepositories(activeAfter: Date): Promise<RepositoryRef[]>;
}
