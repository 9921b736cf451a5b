import { Hono } from "hono";
import { canSee, findRepository, maintains, roleIn } from "../forge/accounts.ts";
import { resolveCommit } from "../forge/changes.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import { alter, statusesIn } from "../forge/pipelines.ts";
import type { Check, Pipeline, World } from "../forge/state.ts";
import { history } from "../git/commits.ts";
import { LEVELS, parameters } from "./access.ts";
import { forbidden, notFound } from "./shapes.ts";

const STATES = ["pending", "running", "success", "failed", "canceled", "skipped"];

const shape = ({ id, name, status, title, pipeline }: Check) => ({
  id,
  name,
  status,
  description: title,
  sha: pipeline!.sha,
  ref: pipeline!.ref,
  pipeline_id: pipeline!.id,
});

/** Commit statuses, in a project or in one of its forks. */
export function statusRoutes(world: World) {
  const routes = new Hono<Env>();

  function projectOf(c: Call) {
    const key = c.req.param("project")!;
    const own = findRepository(world, key);
    if (own && canSee(own, c.var.token))
      return { repository: own, id: own.id, role: roleIn(own, c.var.token.user), branches: own.branches };
    for (const repository of world.repositories.values()) {
      for (const { fork, branch, versions } of repository.changes.values()) {
        if (String(fork?.id) !== key || (fork!.role === "outsider" && !repository.public)) continue;
        return { repository, ...fork!, branches: new Map([[branch, versions.at(-1)!.head]]) };
      }
    }
    return notFound("Project");
  }

  routes.get("/repository/commits/:sha/statuses", (c) => {
    const { repository, id } = projectOf(c);
    const sha = resolveCommit(repository, c.req.param("sha")) ?? notFound("Commit");
    const statuses = repository.pipelines
      .filter((pipeline) => pipeline.projectId === id && pipeline.sha === sha)
      .flatMap((pipeline) => statusesIn(repository, pipeline))
      .filter(({ name }) => name === (c.req.query("name") ?? name));
    return c.json(page(c, statuses, 20, true).map(shape));
  });

  routes.post("/statuses/:sha", async (c) => {
    const { repository, id: projectId, role, branches } = projectOf(c);
    const { user } = c.var.token;
    const given = await parameters(c);
    const { state, context, name = context ?? "default", description = "", pipeline_id } = given;
    if (LEVELS[role] < LEVELS.writer) forbidden();
    if (!STATES.includes(state)) refuse(400, { error: "state does not have a valid value" });
    const sha = resolveCommit(repository, c.req.param("sha")) ?? notFound("Commit");

    const joined = repository.pipelines
      .filter((each) => each.projectId === projectId && each.sha === sha)
      .findLast(({ id, ref }) => ref === (given.ref ?? ref) && id === Number(pipeline_id ?? id));
    const ref: string =
      given.ref ??
      joined?.ref ??
      [...branches].sort().find(([, tip]) => history(repository.objects, tip).includes(sha))?.[0] ??
      notFound("References for commit");
    if (pipeline_id && !joined) notFound("Pipeline for pipeline_id, sha and ref");
    const pipeline: Pipeline = joined ?? {
      id: world.nextId(),
      projectId,
      sha,
      sourceSha: sha,
      ref,
      branch: ref,
      source: "external",
      updatedAt: world.now(),
    };
    // By default only Maintainers may push or merge to a protected branch, and so change its pipelines.
    const isGuarded = (pipeline.change?.fork ?? { id: projectId }).id === repository.id;
    if (isGuarded && repository.protected.has(pipeline.branch) && !maintains(role)) forbidden();
    if (description.length > 255)
      refuse(400, { message: { description: ["is too long (maximum is 255 characters)"] } });

    // A finished job stays as it is, and a later status is a new job.
    const open = statusesIn(repository, pipeline).find(
      (each) => each.name === name && each.author === user && ["pending", "running"].includes(each.status),
    );
    if (open && (open.status === state || state === "pending"))
      refuse(400, { message: `Cannot transition status via :${state} from :${open.status}` });
    const job: Check = open ?? {
      id: world.nextId(),
      author: user,
      name,
      commit: pipeline.sourceSha,
      pipeline,
      status: state,
      title: "",
      summary: "",
      at: world.now(),
    };
    alter(world, repository, pipeline, user, () => {
      if (!open) repository.checks.push(job);
      Object.assign(job, { status: state, title: description });
    });
    return c.json(shape(job), 201);
  });
  return routes;
}
