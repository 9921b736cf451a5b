import type { PipelineOptions, SimulatedPipeline, User } from "../simulator.ts";
import { latest, mergeCommit, shown } from "./changes.ts";
import type { Change, Pipeline, Repository, World } from "./state.ts";
import { checkView } from "./views.ts";

const sourceProject = (change: Change) => (change.fork ?? change.repository).id;

/** A later status of the same name marks the earlier ones as retried, and they no longer count. */
export function statusesIn(repository: Repository, pipeline: Pipeline) {
  const all = repository.checks.filter((check) => check.pipeline === pipeline);
  return all.filter((check) => check === all.findLast(({ name }) => name === check.name));
}

export function stateOfPipeline(repository: Repository, pipeline: Pipeline): string {
  const states = [pipeline.jobs, ...statusesIn(repository, pipeline).map(({ status }) => status)];
  return (
    ["running", "pending", "failed", "canceled", "success"].find((each) => states.includes(each)) ?? "skipped"
  );
}

/** Merge request pipelines outrank branch pipelines, and then the newer outranks the older. */
export function pipelinesOf(change: Change): Pipeline[] {
  const newestFirst = change.repository.pipelines.toReversed();
  return [
    ...newestFirst.filter((pipeline) => pipeline.change === change),
    ...newestFirst.filter(
      ({ ref, projectId }) => ref === change.branch && projectId === sourceProject(change),
    ),
  ];
}

/** It stays that of an earlier commit until the present one gets a pipeline. */
export function headPipeline(change: Change): Pipeline | undefined {
  const pipelines = pipelinesOf(change);
  return change.versions
    .slice(0, change.versions.indexOf(shown(change)) + 1)
    .map(({ head }) => pipelines.find(({ sourceSha }) => sourceSha === head))
    .findLast(Boolean);
}

export function mayMerge(world: World, change: Change): boolean {
  if (!world.switches.pipelinesMustSucceed) return true;
  const pipeline = headPipeline(change);
  return (
    pipeline?.sourceSha === latest(change).head && stateOfPipeline(change.repository, pipeline) === "success"
  );
}

/** A pipeline's webhook is sent whenever its state changes. A fork's pipeline goes to the fork's hooks. */
export function alter(world: World, repository: Repository, pipeline: Pipeline, by: User, act: () => void) {
  const before = stateOfPipeline(repository, pipeline);
  act();
  if (!repository.pipelines.includes(pipeline)) repository.pipelines.push(pipeline);
  if (before === stateOfPipeline(repository, pipeline)) return;
  pipeline.updatedAt = world.now();
  if (pipeline.projectId === repository.id) world.announce({ type: "pipeline", repository, pipeline, by });
}

export function runPipeline(
  world: World,
  change: Change,
  by: User,
  { kind = "merge-request", inTarget }: PipelineOptions = {},
): SimulatedPipeline {
  const { repository, number, branch } = change;
  const { head } = latest(change);
  const isMerged = kind === "merged-results";
  const pipeline: Pipeline = {
    id: world.nextId(),
    projectId: inTarget ? repository.id : sourceProject(change),
    sha: isMerged ? mergeCommit(world, change) : head,
    sourceSha: head,
    branch,
    updatedAt: world.now(),
    ...(kind === "branch"
      ? { source: "push", ref: branch }
      : {
          source: "merge_request_event",
          ref: `refs/merge-requests/${number}/${isMerged ? "merge" : "head"}`,
          change,
        }),
  };
  const setJobs = (jobs: Pipeline["jobs"]) =>
    alter(world, repository, pipeline, by, () => Object.assign(pipeline, { jobs }));
  setJobs("pending");
  setJobs("running");
  return {
    finish: (jobs = "success") => setJobs(jobs),
    state: () => stateOfPipeline(repository, pipeline),
    checks: () => statusesIn(repository, pipeline).map(checkView),
  };
}
