import type { Objects } from "../git/objects.ts";
import type {
  Delivery,
  ForgeName,
  JobOptions,
  Permissions,
  Role,
  Side,
  SimulatorOptions,
  Switches,
  User,
} from "../simulator.ts";

/** All that one simulated forge holds. The routes of either forge and the test's controls act on it. */
export interface World {
  forge: ForgeName;
  options: SimulatorOptions;
  switches: Switches;
  /** The web site's address, and the REST API's. */
  site: string;
  api: string;
  now(): number;
  nextId(): number;
  users: Map<string, User>;
  riffle: User;
  /** Riffle's present and former accounts. */
  own: Set<User>;
  tokens: Map<string, Token>;
  repositories: Map<string, Repository>;
  webhookSecret: string;
  hooks: Hook[];
  pending: Delivery[];
  attempts: Attempt[];
  /** Turns what happened into the forge's webhooks. */
  announce(event: Happening): void;
}

export interface Token {
  user: User;
  readOnly?: boolean;
  expiresAt?: number;
  /** Set on a GitHub installation's token. */
  permissions?: Permissions;
  repositoryIds?: number[];
}

export interface Repository {
  id: number;
  path: string;
  public: boolean;
  internal?: boolean;
  settings?: Record<string, unknown>;
  issues: Issue[];
  jobs: Job[];
  objects: Objects;
  defaultBranch: string;
  branches: Map<string, string>;
  protected: Set<string>;
  roles: Map<User, Role>;
  changes: Map<number, Change>;
  checks: Check[];
  /** Oldest first, with those of its forks. */
  pipelines: Pipeline[];
  activeAt: number;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  confidential?: boolean;
}

export interface Job extends JobOptions {
  id: number;
  commit: string;
  pipeline?: Pipeline;
}

/** `base` is the merge base, and `start` the target's tip when the version was made. */
export interface Version {
  id: number;
  base: string;
  start: string;
  head: string;
}

export interface Change {
  id: number;
  number: number;
  repository: Repository;
  /** `role` is that of Riffle's account. */
  fork?: { id: number; path: string; role: Role };
  author: User;
  title: string;
  description: string;
  branch: string;
  target: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  labels: string[];
  labelEvents: { id: number; label: string; added: boolean; by: User; at: number }[];
  /** Oldest first. */
  versions: Version[];
  staleReads: number;
  threads: Thread[];
  reviews: Review[];
  drafts: Draft[];
  approvals: User[];
  quickActions: string[];
  createdAt: number;
  updatedAt: number;
}

export interface Anchor {
  version: Version;
  path: string;
  oldPath: string;
  side: Side;
  line?: number;
  startLine?: number;
  /** GitLab returns the position as it was given. */
  position?: Record<string, unknown>;
}

/** A comment outside the diff is a thread with no anchor. */
export interface Thread {
  id: string;
  anchor?: Anchor;
  resolvable: boolean;
  notes: Note[];
}

export interface Note {
  id: number;
  author: User;
  body: string;
  /** GitLab's own remarks, such as "added 1 commit". */
  system?: boolean;
  review?: Review;
  /** GitLab resolves note by note. On GitHub every note of a thread holds the same. */
  resolution?: { by: User; at: number; byPush: boolean };
  reactions: { id: number; user: User; kind: string }[];
  edits: number;
  createdAt: number;
  updatedAt: number;
}

export interface Review {
  id: number;
  author: User;
  body: string;
  state: string;
  commit: string;
  at: number;
}

/** A comment that only its author sees until it is published. */
export interface Draft {
  id: number;
  author: User;
  body: string;
  position?: Record<string, unknown>;
  replyTo?: string;
  resolve?: boolean;
}

export interface Check {
  id: number;
  author: User;
  name: string;
  commit: string;
  /** GitHub's status, or GitLab's state. */
  status: string;
  conclusion?: string;
  title: string;
  summary: string;
  text?: string;
  externalId?: string;
  url?: string;
  pipeline?: Pipeline;
  at: number;
}

export interface Pipeline {
  id: number;
  projectId: number;
  source: "push" | "merge_request_event" | "external";
  /** The commit that it runs on, which for merged results is a merge of `sourceSha`. */
  sha: string;
  sourceSha: string;
  /** `branch`, or for a merge request pipeline one of the change's refs. */
  ref: string;
  branch: string;
  change?: Change;
  /** The state of the project's own jobs. An external pipeline has none. */
  jobs?: "pending" | "running" | "success" | "failed";
  updatedAt: number;
}

export interface Hook {
  id: number;
  /** A repository's or a group's path. */
  owner: string;
  settings: Record<string, unknown>;
}

export interface Attempt {
  id: number;
  delivery: Delivery;
  status: number;
  at: number;
}

export type ChangeAction =
  | "opened"
  | "pushed"
  | "closed"
  | "merged"
  | "reopened"
  | "drafted"
  | "readied"
  | "retargeted"
  | "edited"
  | "labeled"
  | "unlabeled";

type On = { change: Change; by: User };
export type Happening =
  | (On & { type: "change"; action: ChangeAction; before: Change })
  | (On & {
      type: "note";
      action: "created" | "edited" | "deleted";
      thread: Thread;
      note: Note;
      before?: string;
    })
  | (On & { type: "thread"; action: "resolved" | "unresolved"; thread: Thread })
  | (On & { type: "reaction"; thread: Thread; note: Note })
  | (On & { type: "review"; review: Review })
  | (On & { type: "queue"; commit: string })
  | { type: "pipeline"; repository: Repository; pipeline: Pipeline; by: User }
  | {
      type: "check";
      action: "created" | "completed" | "rerequested";
      repository: Repository;
      check: Check;
      by: User;
    }
  | {
      type: "push";
      repository: Repository;
      branch: string;
      before: string | undefined;
      after: string;
      by: User;
    };
