// What a test can do with a simulated forge, the same for GitHub and GitLab. `startSimulator` in start.ts
// makes one. Every action takes effect at once and queues the webhooks that the real forge would send.

export type ForgeName = "github" | "gitlab";

/** `reader` is GitHub's read role and GitLab's Reporter; `writer` is write and Developer; `owner` is admin and Owner. */
export type Role = "outsider" | "reader" | "writer" | "maintainer" | "owner";

export interface User {
  id: number;
  login: string;
  bot: boolean;
  role: Role;
}

/** Contents by path. `null` deletes a file; a rename is a deletion and an addition, as in git. */
export type Files = Record<
  string,
  string | Uint8Array | null | { symlink: string } | { submodule: string } | { executable: string }
>;

/**
 * Who acts, by login. These exist from the start:
 * author and colleague (writers), owner, maintainer, reader, outsider, dependency-bot.
 */
export interface Actor {
  by?: string;
}

export type Permissions = Record<string, "read" | "write">;

export interface SimulatorOptions extends Partial<Switches> {
  /** GitHub Enterprise Server's `/api/v3`, or GitLab under `/gitlab`. */
  selfHosted?: boolean;
  /** `false` opens no socket: only `fetch` reaches the simulator. */
  listen?: boolean;
  /** Diffs and archives made in process, wherever it is plain what git would give. For thousands of small histories. */
  quickDiffs?: boolean;
  /** What `env` holds: a GitHub App or a GitLab project token (the default), or a person's token. */
  auth?: "app" | "token";
  now?: () => number;
}

/** They can be changed while the simulator runs. */
export interface Switches {
  /** GitHub: what the App's installation was granted. Resolving a thread takes `contents: "write"`. */
  permissions: Permissions;
  /** After a push, this many reads of the change still show its previous head. */
  lag: number;
  /** GitLab resolves the threads whose lines a push changed. */
  resolveOnPush: boolean;
  /** GitLab: 500 for diff pages over 30, no `raw_diffs`, no `collapsed`, `too_large` or `resolved_by_push`. */
  oldServer: boolean;
  /** GitHub: `resolvedBy` is null when the App resolved a thread. */
  hideAppResolver: boolean;
  /** GitHub: `viewerDidAuthor` is false under an installation's token, which its documentation leaves open. */
  hideAppViewer: boolean;
  /** GitLab: the merge check "Pipelines must succeed". On here by default, and off in a new GitLab project. */
  pipelinesMustSucceed: boolean;
  /** GitHub sends form-encoded webhooks; GitLab signs them with a `whsec_` token. Read at the start. */
  webhookStyle: "plain" | "form" | "signed";
  /** A larger patch is left out. The defaults are 500 KB on GitHub and 20 KB on GitLab. */
  maxPatchBytes: number;
  /** A diff lists no more. The defaults are 3,000 on GitHub and 1,000 on GitLab. */
  maxFiles: number;
  /** GitHub truncates a longer recursive tree. */
  maxTreeEntries: number;
  /** The forge's published rate limits, counted on `now`. Off by default. */
  rateLimits: boolean;
}

export interface Simulator {
  forge: ForgeName;
  /** The value for `GITHUB_API_URL` or `GITLAB_URL`. */
  url: string;
  /** Every setting that Riffle needs for this forge, under its public name. */
  env: Record<string, string>;
  /** Serves a request in process, with no socket. */
  fetch: typeof fetch;
  switches: Switches;
  /** The account behind the credentials in `env`. */
  readonly riffle: User;
  addUser(login: string, options?: { role?: Role; bot?: boolean }): User;
  user(login: string): User;
  createRepository(options?: RepositoryOptions): SimulatedRepository;
  /** Riffle's own token unless `by` is given. `readOnly` is GitLab's `read_api`. */
  issueToken(options?: Actor & { readOnly?: boolean; expiresAt?: Date }): string;
  /** Revokes the token in `env` and puts a new account's there, as replacing a GitLab project token does. */
  rotateToken(): { token: string; former: User };
  webhooks: Webhooks;
  faults: Faults;
  requests: LoggedRequest[];
  /** Forgets repositories, webhooks, faults and requests. Accounts and tokens stay. */
  reset(): void;
  close(): Promise<void>;
}

export interface RepositoryOptions {
  /** By default `acme/shop-N`, and `acme/platform/shop-N` on a self-hosted GitLab. */
  path?: string;
  /** The first commit of the default branch. */
  files?: Files;
  /** An existing clone, whose objects are read in place. The default branch starts at `at`, or its HEAD. */
  borrow?: { path: string; at?: string };
  defaultBranch?: string;
  public?: boolean;
  /** Everyone in the organisation can read it. */
  internal?: boolean;
  /** GitLab: project settings under the API's names, such as `public_jobs` or `issues_access_level`. */
  settings?: Record<string, unknown>;
}

/** A finished CI job. On GitHub it is a check run of Actions; on GitLab its annotations are a code quality report. */
export interface JobOptions {
  name: string;
  passes?: boolean;
  log?: string;
  annotations?: { path: string; line: number; message: string }[];
  /** GitLab: it runs in a child pipeline. */
  inChild?: boolean;
}

export interface SimulatedRepository {
  /** As Riffle's events name it. */
  ref: { forge: ForgeName; id: string; path: string; installationId?: number };
  defaultBranch: string;
  /** A bare repository on disk with every commit and branch so far. */
  gitDirectory(): string;
  tip(branch?: string): string;
  read(commit: string, path: string): string | undefined;
  /** Makes a commit that no branch holds yet. `parent` is a commit or a branch: the default one if absent. */
  commit(files: Files, options?: { parent?: string; message?: string }): string;
  /** Commits on a branch, by default the default one, and returns the commit. */
  push(files: Files, options?: Actor & { branch?: string; message?: string }): string;
  /** Creates a branch or moves it, by force if need be. */
  setBranch(branch: string, commit: string, options?: Actor): void;
  /** Only the default branch is protected at first. */
  protect(branch: string, isProtected?: boolean): void;
  setRole(login: string, role: Role): void;
  open(options: OpenOptions): SimulatedChange;
  change(number: number): SimulatedChange;
  /** Returns its number. Only GitLab has confidential issues. */
  openIssue(issue: { title: string; body: string; confidential?: boolean }): number;
  editIssue(number: number, body: string): void;
  /** Check runs or commit statuses, oldest first. */
  checks(commit: string): CheckView[];
}

export interface OpenOptions extends Actor {
  /** One commit on the target's tip. Give this or `head`. */
  files?: Files;
  /** A commit or a branch. Several changes may share it; with the same `branch` they also share its pushes. */
  head?: string;
  message?: string;
  title?: string;
  description?: string;
  branch?: string;
  target?: string;
  draft?: boolean;
  labels?: string[];
  /** The branch lives in the author's fork, which Riffle's credentials cannot read. */
  fork?: boolean;
  /** GitLab: Riffle's role in that fork, for a token that covers both projects. */
  roleInFork?: Role;
}

export interface PipelineOptions extends Actor {
  /** The default is `merge-request`. `merged-results` runs on a temporary merge commit. */
  kind?: "branch" | "merge-request" | "merged-results";
  /** A fork's merge request pipeline runs in the fork, unless a member starts it in the target project. */
  inTarget?: boolean;
}

export interface SimulatedPipeline {
  /** Ends the project's own jobs, by default with success. */
  finish(jobs?: "success" | "failed"): void;
  /** In GitLab's words, commit statuses included. */
  state(): string;
  checks(): CheckView[];
}

export interface SimulatedChange {
  repository: SimulatedRepository;
  number: number;
  readonly head: string;
  /** The merge base. */
  readonly base: string;
  readonly state: "open" | "closed" | "merged";
  readonly labels: string[];
  /** Logins of those who approved. */
  readonly approvals: string[];
  /** GitLab: the quick actions that notes have run, such as `/merge`. */
  readonly quickActions: string[];

  push(files: Files, options?: Actor & { message?: string }): string;
  forcePush(commit: string, options?: Actor): void;
  /** Ends the `lag` behind the last push, as time does. */
  catchUp(): void;
  /** Replays the commits on the target's tip. Throws on a conflict. */
  rebase(options?: Actor): string;
  close(options?: Actor): void;
  reopen(options?: Actor): void;
  merge(options?: Actor): string;
  setDraft(draft: boolean, options?: Actor): void;
  retarget(branch: string, options?: Actor): void;
  edit(text: { title?: string; description?: string }, options?: Actor): void;
  label(name: string, options?: Actor): void;
  unlabel(name: string, options?: Actor): void;
  /** GitHub: asks for the head's check again. */
  rerunCheck(options?: Actor): void;
  /** GitHub: joins the merge queue, and returns the queue's commit. */
  enqueue(options?: Actor): string;
  /** GitLab: starts a pipeline for the head, as a push or Run pipeline does. No pipeline starts by itself. */
  runPipeline(options?: PipelineOptions): SimulatedPipeline;
  /** Adds a job to the head's CI. It sends no webhook. */
  finishJob(job: JobOptions): void;
  /** GitLab: what the merge check says. */
  mayMerge(): boolean;

  // People talk. The actor is `maintainer` unless named; for the actions above it is the author.
  comment(body: string, options?: Actor): CommentView;
  startThread(at: { path: string; line: number; side?: Side }, body: string, options?: Actor): ThreadView;
  reply(thread: { id: string }, body: string, options?: Actor): CommentView;
  editComment(comment: { id: string }, body: string, options?: Actor): void;
  deleteComment(comment: { id: string }, options?: Actor): void;
  resolve(thread: { id: string }, options?: Actor): void;
  unresolve(thread: { id: string }, options?: Actor): void;
  react(comment: { id: string }, reaction: "up" | "down", options?: Actor): void;
  /** An unsubmitted review, or a draft note, by Riffle's account. */
  leavePendingReview(): void;

  // Snapshots, oldest first.
  threads(): ThreadView[];
  /** Comments outside the diff. */
  comments(): CommentView[];
  /** GitHub: the submitted reviews. */
  reviews(): { author: string; body: string; state: string; commit: string }[];
  /** The checks of the present head. */
  checks(): CheckView[];
}

export type Side = "old" | "new";

export interface CommentView {
  id: string;
  author: string;
  /** Written by Riffle's account, present or former. */
  own: boolean;
  body: string;
  edits: number;
}

export interface ThreadView {
  id: string;
  path: string;
  side: Side;
  /** Where it was posted, at `commit`. The lines are absent for a thread on a whole file. */
  line?: number;
  startLine?: number;
  commit: string;
  /** The file's own text at `line`. */
  text?: string;
  /** A later push changed its line. */
  outdated: boolean;
  resolved: boolean;
  resolvedBy?: string;
  resolvedByPush: boolean;
  comments: CommentView[];
}

export interface CheckView {
  name: string;
  commit: string;
  /** `running`, or a conclusion in GitHub's words: GitLab's `failed` is `failure`. */
  state: string;
  title: string;
  summary: string;
}

export interface Delivery {
  /** The same on every repeat. */
  id: string;
  /** `pull_request`, or `Merge Request Hook`. */
  event: string;
  action?: string;
  /** Caused by Riffle's account. */
  own: boolean;
  payload: Record<string, unknown>;
  /** The signed request for `POST /webhooks/<forge>` at that origin. */
  request(origin?: string): Request;
}

/** A server's origin, or a handler such as a Hono app's `fetch`. */
type Receiver = string | ((request: Request) => Response | Promise<Response>);

/** Webhooks are held until a test delivers them. */
export interface Webhooks {
  pending: Delivery[];
  /** Empties `pending`. Ignore the result to lose those webhooks, or `send` them in any order, or twice. */
  take(): Delivery[];
  send(delivery: Delivery, to: Receiver): Promise<Response>;
  /** Sends all that are pending, in order, and returns the statuses. */
  deliver(to: Receiver): Promise<number[]>;
}

export interface LoggedRequest {
  method: string;
  /** Decoded, without the API's prefix or the query: `/repos/acme/shop-1/pulls/1`, `/graphql`. */
  path: string;
  query: string;
  body: string;
  /** A GraphQL query is a read and a mutation a write. `auth` mints a token. */
  kind: "read" | "write" | "auth";
  /** 0 until it is answered. */
  status: number;
}

export interface Fault {
  /** A pattern is tried on `METHOD /path`. By default every read and write matches. */
  on?: RegExp | "read" | "write" | ((request: LoggedRequest) => boolean);
  /** `rate-limit` is the forge's own throttling answer; `hang-up` gives no answer at all. */
  status: number | "rate-limit" | "hang-up";
  /** The request takes no effect (the default), takes effect first, or only at `landLateWrites()`. */
  effect?: "none" | "applied" | "late";
  /** Matching requests to let through first. */
  skip?: number;
  /** The default is once. */
  times?: number;
  retryAfterSeconds?: number;
}

export interface Faults {
  add(fault: Fault): void;
  /** Runs before each request, and may wait, act on the forge or answer. Returns a function that removes it. */
  onRequest(hook: (request: LoggedRequest) => unknown): () => void;
  landLateWrites(): Promise<void>;
  /** Removes faults and hooks. Late writes can still land. */
  clear(): void;
}
