import { Hono } from "hono";
import { resolveCommit } from "../forge/changes.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { Check, World } from "../forge/state.ts";
import { need } from "./access.ts";
import { checkShape } from "./comment-shapes.ts";
import { invalid, notFound } from "./shapes.ts";
import { jobShape } from "./surrounding-routes.ts";

const COMMIT_STATES = ["error", "failure", "pending", "success"];
const CONCLUSIONS = ["action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"];

export function checkRoutes(world: World) {
  const routes = new Hono<Env>();
  const commitOf = (c: Call, ref: string) =>
    resolveCommit(c.var.repository, ref) ?? invalid(`No commit found for SHA: ${ref}`);
  const blank = (c: Call, name: string, commit: string): Check => {
    return {
      id: world.nextId(),
      author: c.var.token.user,
      name,
      commit,
      status: "queued",
      title: "",
      summary: "",
      at: world.now(),
    };
  };

  async function save(c: Call, check: Check) {
    const { repository, token } = c.var;
    if (!token.permissions) refuse(403, { message: "You must authenticate via a GitHub App." });
    const { status, conclusion, output, external_id, details_url, actions } = await c.req.json();
    if (conclusion ? !CONCLUSIONS.includes(conclusion) : status === "completed")
      invalid("conclusion is missing or not valid");
    if (output && (typeof output.title !== "string" || typeof output.summary !== "string"))
      invalid("output needs a title and a summary");
    if ([output?.summary, output?.text].some((text) => Buffer.byteLength(text ?? "") > 65_535))
      invalid("Only 65535 characters are allowed");
    if (output?.annotations?.length > 50 || actions?.length > 3) invalid("Too many annotations or actions");
    check.conclusion = conclusion ?? check.conclusion;
    check.status = check.conclusion ? "completed" : (status ?? check.status);
    check.externalId = external_id ?? check.externalId;
    check.url = details_url ?? check.url;
    if (output) Object.assign(check, { title: output.title, summary: output.summary, text: output.text });
    const isNew = !repository.checks.includes(check);
    if (isNew) repository.checks.push(check);
    if (isNew || conclusion)
      world.announce({
        type: "check",
        action: conclusion ? "completed" : "created",
        repository,
        check,
        by: token.user,
      });
    return checkShape(check);
  }

  routes.post("/check-runs", need("checks", "write"), async (c) => {
    const { name, head_sha } = await c.req.json();
    return c.json(
      await save(c, blank(c, name ?? invalid("name is missing"), commitOf(c, head_sha ?? ""))),
      201,
    );
  });
  routes.patch("/check-runs/:id", need("checks", "write"), async (c) =>
    c.json(
      await save(c, c.var.repository.checks.find(({ id }) => id === Number(c.req.param("id"))) ?? notFound()),
    ),
  );
  routes.get("/commits/:ref/check-runs", need("checks", "read"), (c) => {
    const { check_name, filter } = c.req.query();
    const commit = commitOf(c, c.req.param("ref"));
    const runs = c.var.repository.checks.filter(
      (check) =>
        check.commit === commit &&
        !COMMIT_STATES.includes(check.status) &&
        check.name === (check_name ?? check.name),
    );
    const listed = runs
      .filter((run) => filter === "all" || run === runs.findLast(({ name }) => name === run.name))
      .reverse();
    const jobs = c.var.repository.jobs.filter(
      (job) => job.commit === commit && job.name === (check_name ?? job.name),
    );
    const all = [...listed.map(checkShape), ...jobs.map((job) => jobShape(world, c.var.repository, job))];
    return c.json({ total_count: all.length, check_runs: page(c, all, 30) });
  });

  routes.post("/statuses/:sha", need("statuses", "write"), async (c) => {
    const { state, context = "default", description = "" } = await c.req.json();
    if (!COMMIT_STATES.includes(state)) invalid("state is not valid");
    if (description.length > 140) invalid("description is too long (maximum is 140 characters)");
    const status = {
      ...blank(c, context, commitOf(c, c.req.param("sha"))),
      status: state,
      title: description,
    };
    c.var.repository.checks.push(status);
    return c.json({ id: status.id, state, context, description }, 201);
  });
  return routes;
}
