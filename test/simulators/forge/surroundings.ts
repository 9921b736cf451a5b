import type { JobOptions } from "../simulator.ts";
import { latest } from "./changes.ts";
import type { Change, Pipeline, Repository, World } from "./state.ts";

export const visibilityOf = (repository: Repository) =>
  repository.public ? "public" : repository.internal ? "internal" : "private";

/** Both forges heed closing keywords only on a change to the default branch. */
export function closedBy(world: World, { description, repository: own, target }: Change) {
  if (target !== own.defaultBranch) return [];
  const mentions = description.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w./-]*)#(\d+)/gi);
  return [...mentions].flatMap(([, path, number]) => {
    const repository = path ? world.repositories.get(path) : own;
    const issue = repository?.issues.find((each) => each.number === Number(number));
    return repository && issue ? { repository, issue } : [];
  });
}

export function finishJob(world: World, change: Change, job: JobOptions): void {
  const { repository, branch, number } = change;
  const { head } = latest(change);
  let pipeline: Pipeline | undefined;
  if (world.forge === "gitlab") {
    pipeline = repository.pipelines.findLast((each) => each.change === change && each.sourceSha === head) ?? {
      ...{ id: world.nextId(), projectId: (change.fork ?? repository).id, source: "merge_request_event" },
      ...{ sha: head, sourceSha: head, ref: `refs/merge-requests/${number}/head`, branch, change },
      updatedAt: world.now(),
    };
    pipeline.jobs = job.passes && pipeline.jobs !== "failed" ? "success" : "failed";
    if (!repository.pipelines.includes(pipeline)) repository.pipelines.push(pipeline);
  }
  repository.jobs.push({ ...job, id: world.nextId(), commit: head, pipeline });
}
