import { Hono } from "hono";
import { canSee } from "../forge/accounts.ts";
import { latest } from "../forge/changes.ts";
import { type Call, type Env, page } from "../forge/http.ts";
import type { Change, Issue, Job, Repository, World } from "../forge/state.ts";
import { closedBy } from "../forge/surroundings.ts";
import { notFound } from "./shapes.ts";

export function qualityOf(change: Change) {
  const newErrors = change.repository.jobs
    .filter(({ commit }) => commit === latest(change).head)
    .flatMap(({ name, annotations = [] }) =>
      annotations.map(({ path, line, message }) => ({
        description: message,
        filePath: path,
        line,
        engineName: name,
      })),
    );
  return { report: newErrors.length > 0 ? { newErrors } : null };
}

/** A job's child pipeline has an id this far above the job's own. */
const CHILD = 1_000_000;

export function surroundingRoutes(world: World) {
  const routes = new Hono<Env>();
  const issueShape = ({ id, path }: Repository, { number, title, body, confidential = false }: Issue) => ({
    ...{ iid: number, project_id: id, title, description: body || null, confidential },
    web_url: `${world.site}/${path}/-/issues/${number}`,
  });
  const jobShape = (c: Call, { id, name, passes }: Job) => ({
    ...{ id, name, status: passes ? "success" : "failed", allow_failure: false },
    ...(!passes && { failure_reason: "script_failure" }),
    web_url: `${world.site}/${c.var.repository.path}/-/jobs/${id}`,
  });
  const jobsOf = (c: Call, isListed: (job: Job, pipelineId: number) => unknown) =>
    c.var.repository.jobs.filter(
      (job) =>
        isListed(job, Number(c.req.param("id"))) && !(job.passes && c.req.query("scope[]") === "failed"),
    );

  routes.get("/merge_requests/:iid/closes_issues", (c) => {
    const visible = closedBy(world, c.var.change).filter(({ repository }) => canSee(repository, c.var.token));
    return c.json(page(c, visible, 20, true).map(({ repository, issue }) => issueShape(repository, issue)));
  });
  routes.get("/issues/:iid", (c) => {
    const issue = c.var.repository.issues.find(({ number }) => number === Number(c.req.param("iid")));
    return c.json(issueShape(c.var.repository, issue ?? notFound()));
  });
  routes.get("/pipelines/:id/jobs", (c) => {
    const jobs = jobsOf(c, (job, id) => id === (job.inChild ? CHILD + job.id : job.pipeline?.id));
    return c.json(page(c, jobs, 20, true).map((job) => jobShape(c, job)));
  });
  routes.get("/pipelines/:id/bridges", (c) =>
    c.json(
      jobsOf(c, (job, id) => job.inChild && id === job.pipeline?.id).map((job) => ({
        ...jobShape(c, { ...job, name: `trigger ${job.name}` }),
        downstream_pipeline: { id: CHILD + job.id, project_id: c.var.repository.id },
      })),
    ),
  );
  routes.get("/jobs/:id/trace", (c) =>
    c.text((jobsOf(c, (job, id) => job.id === id)[0] ?? notFound()).log ?? ""),
  );
  return routes;
}
