import { MergeRequests, Projects, ProtectedBranches } from "@gitbeaker/rest";
import * as z from "zod";
import { type Diagnosis, fail, ok, warn } from "../../admin/diagnosis.ts";
import type { RepositoryRef } from "../../event.ts";
import { NumericId, parseAnswer } from "../../http/answer.ts";
import { unless } from "../../http/failure.ts";
import { MergeRequest, Project } from "../changes.ts";
import { GATE_FIXES } from "../status.ts";
import type { GitLabToken } from "./token.ts";

/** An entry names a role, or on Premium one user, group or deploy key. Level 0 is "No one". */
const Allowed = z.array(
  z.object({
    access_level: z.int().nullish(),
    user_id: NumericId.nullish(),
    group_id: NumericId.nullish(),
    deploy_key_id: NumericId.nullish(),
  }),
);
const Rules = z.array(
  z.object({ name: z.string(), push_access_levels: Allowed, merge_access_levels: Allowed }),
);

/** Whether a failing status would stop a merge in a project that has set a gate. */
export async function diagnoseGate(gitlab: GitLabToken, { id, path }: RepositoryRef): Promise<Diagnosis[]> {
  const { options } = gitlab;
  const [account, level, shown, rules, listed] = await Promise.all([
    gitlab.account(),
    gitlab.levelIn({ kind: "project", path }),
    new Projects(options).show(id),
    unless([403], new ProtectedBranches(options).all(id, { perPage: 100 })),
    new MergeRequests(options).all({ projectId: id, state: "opened", page: 1, perPage: 100 }),
  ]);
  const project = parseAnswer(Project, shown);
  const open = parseAnswer(z.array(MergeRequest), listed);
  const forks = open.filter((request) => request.source_project_id !== id);
  const isSource = (name: string) =>
    open.some((each) => each.source_branch === name && !forks.includes(each));
  const admits = ({ access_level, user_id, group_id, deploy_key_id }: z.infer<typeof Allowed>[number]) =>
    user_id || group_id || deploy_key_id ? user_id === account.id : access_level && access_level <= level;
  const closed = parseAnswer(Rules, rules ?? [])
    .filter((rule) => ![...rule.push_access_levels, ...rule.merge_access_levels].some(admits))
    .map(({ name }) => name)
    .filter((name) => name !== project.default_branch || isSource(name));

  const subject = `Gate of ${path}`;
  const found = [
    project.only_allow_merge_if_pipeline_succeeds === false &&
      fail(subject, "not in force: the project merges whatever a pipeline's result", GATE_FIXES.mergeCheck),
    closed.length > 0 &&
      warn(
        subject,
        `not in force for merge requests from the protected branches ${closed.join(", ")}`,
        `Add ${account.login} to "Allowed to merge" for them, under Settings > Repository > Protected branches.`,
      ),
    forks.length > 0 &&
      warn(
        subject,
        `not in force while a pipeline runs in a fork, as it may for ${forks.map(({ iid }) => `!${iid}`).join(", ")}`,
        GATE_FIXES.fork,
      ),
  ].filter((diagnosis) => diagnosis !== false);
  return found.length > 0 ? found : [ok(subject, "a failing status blocks the merge")];
}
