import type { Role } from "@riffle/engine/lifecycle/discussion";
import pLimit from "p-limit";
import * as z from "zod";
import type { Branch, ChangeReads, ForgeChange } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import { PARALLEL_READS } from "../objects/blobs.ts";
import type { SurroundingReads } from "../surroundings.ts";
import { GHOST, type Session, User } from "./session.ts";

const Repository = z.object({
  id: NumericId,
  default_branch: z.string(),
  private: z.boolean(),
  visibility: z.string().optional(),
});
const PullRequest = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  draft: z.boolean().default(false),
  title: z.string(),
  body: z.string().nullable(),
  user: User,
  labels: z.array(z.object({ name: z.string() })),
  head: z.object({ sha: z.string(), ref: z.string(), repo: z.object({ id: NumericId }).nullable() }),
  base: z.object({ sha: z.string(), ref: z.string(), repo: Repository }),
  updated_at: z.string(),
  merged_at: z.string().nullish(),
});
const BranchAnswer = z.object({
  name: z.string(),
  commit: z.object({ sha: z.string() }),
  protected: z.boolean(),
});
const Permission = z.object({
  permission: z.string(),
  role_name: z.string().nullish(),
  user: z.object({ permissions: z.object({ maintain: z.boolean().optional() }).optional() }).nullish(),
});
const IssueEvents = z.array(
  z.object({ event: z.string(), actor: User.optional(), label: z.object({ name: z.string() }).optional() }),
);
const LAST_PAGE = /[?&]page=(\d+)[^>]*>; rel="last"/;

export interface ChangeReader extends ChangeReads, Pick<SurroundingReads, "audienceOf"> {
  /** The commit of the target branch from which the merge base is found. */
  targetOf(change: ForgeChange): Promise<string>;
}

export function changeReader({ name, client }: Session): ChangeReader {
  const branches = new Map<string, Promise<Branch>>();
  let described: z.infer<typeof Repository> | undefined;
  const readRepository = shareRequests(async () =>
    parseAnswer(Repository, (await client("read").repos.get(name)).data),
  );
  const describe = async () => described ?? readRepository();

  const readPull = async (pull_number: number) =>
    parseAnswer(PullRequest, (await client("read").pulls.get({ ...name, pull_number })).data);

  const readNamedBranch = shareRequests(async (branch: string): Promise<Branch> => {
    const answer = parseAnswer(
      BranchAnswer,
      (await client("read").repos.getBranch({ ...name, branch })).data,
    );
    return { name: answer.name, commit: answer.commit.sha, protected: answer.protected };
  }, branches);

  const readRole = shareRequests(async (username: string): Promise<Role> => {
    const answer = await unless(
      [404],
      client("read").repos.getCollaboratorPermissionLevel({ ...name, username }),
    );
    if (!answer) return "outsider";
    // `permission` shows maintain as write. A custom role has its own name, and its base role's permissions.
    const { permission, role_name, user } = parseAnswer(Permission, answer.data);
    if (permission === "admin" || role_name === "maintain" || user?.permissions?.maintain)
      return "maintainer";
    return permission === "write" ? "member" : "outsider";
  });

  /** Of closed ones, only those merged in that time. The list cannot be filtered or sorted by the merge. */
  async function listRecent(state: "open" | "closed", after: Date, limit = Infinity) {
    const query = { ...name, state, sort: "updated", direction: "desc", per_page: 100 } as const;
    const changes: ForgeChange[] = [];
    for await (const { data } of client("read").paginate.iterator("GET /repos/{owner}/{repo}/pulls", query)) {
      const page = parseAnswer(z.array(PullRequest), data);
      const recent = page.filter(({ updated_at }) => new Date(updated_at) >= after);
      const wanted = recent.filter(
        ({ merged_at }) => state === "open" || (merged_at && new Date(merged_at) >= after),
      );
      changes.push(...wanted.map(toChange));
      if (recent.length < page.length || changes.length >= limit) break;
    }
    return changes.slice(0, limit);
  }

  return {
    async readChange(number) {
      const pull = await readPull(number);
      described = pull.base.repo;
      branches.clear();
      return toChange(pull);
    },
    readBranch: async (branch) => readNamedBranch(branch ?? (await describe()).default_branch),
    async readDefaultCommit() {
      const { data } = await client("read").repos.listCommits({ ...name, per_page: 1 });
      return parseAnswer(z.tuple([z.object({ sha: z.string() })]), data)[0].sha;
    },
    isPublic: async () => !(await describe()).private,
    async audienceOf() {
      const { private: isPrivate, visibility } = await describe();
      return visibility === "internal" ? visibility : isPrivate ? "private" : "public";
    },
    // `base.sha` can be stale while a pull request is open. Once it is merged, the branch holds the change itself.
    targetOf: async ({ state, number, targetBranch }) =>
      state === "open" ? (await readNamedBranch(targetBranch)).commit : (await readPull(number)).base.sha,
    roleOf: ({ login }) => readRole(login),
    isBot: async ({ isBot }) => isBot,
    listOpenChanges: (updatedAfter) => listRecent("open", updatedAfter),
    listMergedChanges: (after, limit) => listRecent("closed", after, limit),
    // `/commits/{sha}/pulls` would be shorter, but leaves out the open pull requests of a commit that the default
    // branch holds, and cannot be relied on for a fork's commit.
    async listChangesAt(head) {
      async function readPage(page: number) {
        const { data, headers } = await client("read").pulls.list({
          ...name,
          state: "open",
          per_page: 100,
          page,
        });
        const pulls = parseAnswer(z.array(PullRequest), data).filter((pull) => pull.head.sha === head);
        return { pulls, pages: Number(LAST_PAGE.exec(headers.link ?? "")?.[1] ?? page) };
      }
      const first = await readPage(1);
      const later = Array.from({ length: first.pages - 1 }, (_, index) => index + 2);
      return [first, ...(await pLimit(PARALLEL_READS).map(later, readPage))].flatMap(({ pulls }) =>
        pulls.map(toChange),
      );
    },
    async readLabeller(issue_number, label) {
      const query = { ...name, issue_number, per_page: 100 };
      const events = await client("read").paginate(
        "GET /repos/{owner}/{repo}/issues/{issue_number}/events",
        query,
      );
      const last = parseAnswer(IssueEvents, events).findLast((event) => event.label?.name === label);
      return last?.event === "labeled" && last.actor?.id !== GHOST.id ? last.actor : undefined;
    },
  };
}

function toChange(pull: z.infer<typeof PullRequest>): ForgeChange {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.state,
    draft: pull.draft,
    title: pull.title,
    description: pull.body ?? "",
    author: pull.user,
    labels: pull.labels.map(({ name }) => name),
    head: pull.head.sha,
    sourceBranch: pull.head.ref,
    targetBranch: pull.base.ref,
    fromFork: pull.head.repo?.id !== pull.base.repo.id,
    updatedAt: pull.updated_at,
  };
}
