import { setTimeout as sleep } from "node:timers/promises";
import {
  Branches,
  Commits,
  MergeRequestLabelEvents,
  MergeRequests,
  ProjectMembers,
  Projects,
  Users,
} from "@gitbeaker/rest";
import { PermanentError, RetryableError } from "@riffle/engine/errors";
import type { Role } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import type { Branch, ChangeReads, ForgeChange } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import { AUDIENCES } from "../surroundings.ts";
import { Pipeline } from "./pipelines.ts";
import { DEVELOPER, MAINTAINER, type Session, User } from "./session.ts";

const Sha = z.string().nullish();
export const MergeRequest = z.object({
  iid: z.int(),
  web_url: z.string(),
  state: z.string(),
  draft: z.boolean().default(false),
  title: z.string(),
  description: z.string().nullable(),
  author: User,
  labels: z.array(z.string()),
  sha: Sha,
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: NumericId.nullable(),
  target_project_id: NumericId,
  updated_at: z.string(),
  merged_at: z.string().nullish(),
  changes_count: z.string().nullish(),
  diff_refs: z.object({ base_sha: Sha, start_sha: Sha, head_sha: Sha }).nullish(),
  head_pipeline: Pipeline.nullish(),
});
export type MergeRequest = z.infer<typeof MergeRequest>;

const BranchAnswer = z.object({
  name: z.string(),
  commit: z.object({ id: z.string() }),
  protected: z.boolean(),
  default: z.boolean().optional(),
});
export const Project = z.object({
  default_branch: z.string().nullish(),
  visibility: z.enum(AUDIENCES).optional(),
  merge_requests_access_level: z.string().optional(),
  repository_access_level: z.string().optional(),
  issues_access_level: z.string().optional(),
  builds_access_level: z.string().optional(),
  public_jobs: z.boolean().optional(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
});
const Member = z.object({ access_level: z.int(), state: z.string().default("active") });
const LabelEvents = z.array(
  z.object({
    id: z.number(),
    action: z.string(),
    user: User.nullable(),
    /** Null once the label itself is deleted. */
    label: z.object({ name: z.string() }).nullable(),
  }),
);
const LAG_PAUSES_MS = [0, 500, 1500];

interface DiffVersion {
  refs: { base_sha: string; start_sha: string; head_sha: string };
  /** Not a number past GitLab's cap, where it reads "1000+". */
  fileCount: number;
}

export interface ChangeReader extends ChangeReads {
  /** The diff that GitLab holds for `change.head`. It builds one a moment after each push. */
  versionOf(change: ForgeChange): Promise<DiffVersion>;
  /** The merge check "Pipelines must succeed" is on. */
  heedsPipelines(): Promise<boolean>;
  readProject(): Promise<z.infer<typeof Project>>;
  /** As the last read of the merge request showed it. It can be an earlier commit's. */
  headPipelineOf(number: number): Promise<Pipeline | undefined>;
}

export function changeReader({ project, reader: { options } }: Session): ChangeReader {
  const requests = new MergeRequests(options);
  const versions = new Map<string, DiffVersion>();
  const branches = new Map<string, Promise<Branch>>();
  const pipelines = new Map<number, Pipeline | undefined>();
  let defaultBranch: string | undefined;

  const readProject = shareRequests(async () =>
    parseAnswer(Project, await new Projects(options).show(project.id)),
  );

  function noCommits(): never {
    throw new PermanentError(`${project.path} has no commits`);
  }

  async function readChange(number: number) {
    const request = parseAnswer(MergeRequest, await requests.show(project.id, number));
    const { base_sha, start_sha, head_sha } = request.diff_refs ?? {};
    if (base_sha && start_sha && head_sha) {
      const fileCount = Number(request.changes_count ?? 0);
      versions.set(`${number}:${head_sha}`, { refs: { base_sha, start_sha, head_sha }, fileCount });
    }
    pipelines.set(number, request.head_pipeline ?? undefined);
    branches.clear();
    return toChange(request);
  }

  const readNamedBranch = shareRequests(async (name: string): Promise<Branch> => {
    const branch = parseAnswer(BranchAnswer, await new Branches(options).show(project.id, name));
    if (branch.default) defaultBranch = name;
    return { name: branch.name, commit: branch.commit.id, protected: branch.protected };
  }, branches);

  const readRole = shareRequests(async (id: string): Promise<Role> => {
    const request = new ProjectMembers(options).show(project.id, Number(id), { includeInherited: true });
    const member = parseAnswer(Member.optional(), await unless([404], request));
    if (member?.state !== "active" || member.access_level < DEVELOPER) return "outsider";
    return member.access_level >= MAINTAINER ? "maintainer" : "member";
  });

  return {
    readChange,
    readProject,
    async headPipelineOf(number) {
      if (!pipelines.has(number)) await readChange(number);
      return pipelines.get(number);
    },
    async versionOf({ number, head }) {
      const key = `${number}:${head}`;
      for (const pause of LAG_PAUSES_MS) {
        if (versions.has(key)) break;
        await sleep(pause);
        if ((await readChange(number)).head !== head) break;
      }
      const version = versions.get(key);
      if (!version) throw new RetryableError(`GitLab's diff of the merge request is not at ${head}`);
      return version;
    },
    async readBranch(name) {
      if (name !== undefined) return readNamedBranch(name);
      defaultBranch ??= (await readProject()).default_branch ?? noCommits();
      return readNamedBranch(defaultBranch);
    },
    async readDefaultCommit() {
      const listed = await new Commits(options).all(project.id, { page: 1, perPage: 1 });
      return parseAnswer(z.array(z.object({ id: z.string() })), listed)[0]?.id ?? noCommits();
    },
    isPublic: async () => (await readProject()).visibility === "public",
    heedsPipelines: async () => (await readProject()).only_allow_merge_if_pipeline_succeeds !== false,
    roleOf: ({ id }) => readRole(id),
    async isBot({ id, isBot }) {
      if (isBot) return true;
      const user = await unless([403, 404], new Users(options).show(Number(id)));
      return parseAnswer(User.optional(), user)?.isBot ?? false;
    },
    async listOpenChanges(after) {
      const query = {
        projectId: project.id,
        state: "opened",
        updatedAfter: after.toISOString(),
        perPage: 100,
      } as const;
      return parseAnswer(z.array(MergeRequest), await requests.all(query)).map(toChange);
    },
    // Older servers know no `merged_after`, and can leave `merged_at` empty.
    async listMergedChanges(after, limit) {
      const query = {
        projectId: project.id,
        updatedAfter: after.toISOString(),
        perPage: 100,
        maxPages: Math.ceil(limit / 100),
        state: "merged",
        orderBy: "updated_at",
      } as const;
      return parseAnswer(z.array(MergeRequest), await requests.all(query))
        .filter(({ merged_at }) => !merged_at || new Date(merged_at) >= after)
        .slice(0, limit)
        .map(toChange);
    },
    async listChangesAt(head) {
      // GitLab lists every merge request that holds the commit, in any state and at any depth.
      const holders = await unless(
        [404],
        new Commits(options).allMergeRequests(project.id, head, { perPage: 100 }),
      );
      const changes = parseAnswer(z.array(MergeRequest), holders ?? []).map(toChange);
      return changes.filter((change) => change.state === "open" && change.head === head);
    },
    async readLabeller(number, label) {
      const events = await new MergeRequestLabelEvents(options).all(project.id, number, { perPage: 100 });
      const last = parseAnswer(LabelEvents, events)
        .sort((a, b) => a.id - b.id)
        .findLast((event) => event.label?.name === label);
      return (last?.action === "add" && last.user) || undefined;
    },
  };
}

function toChange(request: MergeRequest): ForgeChange {
  return {
    number: request.iid,
    url: request.web_url,
    state: request.state === "opened" ? "open" : "closed",
    draft: request.draft,
    title: request.title,
    description: request.description ?? "",
    author: request.author,
    labels: request.labels,
    head: request.sha ?? "",
    sourceBranch: request.source_branch,
    targetBranch: request.target_branch,
    fromFork: request.source_project_id !== request.target_project_id,
    updatedAt: request.updated_at,
  };
}
