import { Hono } from "hono";
import { type Call, type Env, iso, page } from "../forge/http.ts";
import type { Job, Repository, World } from "../forge/state.ts";
import { need } from "./access.ts";
import { notFound } from "./shapes.ts";

/** A job of Actions is a check run with the same id and an empty output. */
export function jobShape(world: World, repository: Repository, job: Job) {
  return {
    ...{ id: job.id, name: job.name, head_sha: job.commit, status: "completed" },
    conclusion: job.passes ? "success" : "failure",
    html_url: `${world.site}/${repository.path}/actions/runs/1/job/${job.id}`,
    output: { title: null, summary: null, text: null, annotations_count: job.annotations?.length ?? 0 },
    app: { id: 15368, slug: "github-actions" },
  };
}

export function surroundingRoutes(world: World) {
  const routes = new Hono<Env>();
  const jobOf = (c: Call) =>
    c.var.repository.jobs.find(({ id }) => id === Number(c.req.param("id"))) ?? notFound();

  routes.get("/issues", need("issues", "read"), (c) => c.json(page(c, c.var.repository.issues, 30)));
  routes.get("/actions/runs", need("actions", "read"), (c) => c.json({ total_count: 0, workflow_runs: [] }));
  routes.get("/check-runs/:id/annotations", need("checks", "read"), (c) =>
    c.json(
      page(c, jobOf(c).annotations ?? [], 30).map(({ path, line, message }) => ({
        ...{ path, start_line: line, end_line: line, message },
        ...{ annotation_level: "failure", title: "", raw_details: "" },
      })),
    ),
  );
  routes.get("/actions/jobs/:id/logs", need("actions", "read"), (c) =>
    c.redirect(`${world.site}/logs/${jobOf(c).id}`),
  );
  return routes;
}

/** The storage behind the redirect. The runner starts each line with the time. */
export const serveLog = (world: World) => (c: Call) => {
  const jobs = [...world.repositories.values()].flatMap((repository) => repository.jobs);
  const { log = "" } = jobs.find(({ id }) => id === Number(c.req.param("id"))) ?? notFound();
  return c.text(`\uFEFF${log.replace(/^/gm, iso(world.now()).replace("Z", "0000Z "))}`);
};
