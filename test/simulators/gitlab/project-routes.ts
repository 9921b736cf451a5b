import { Hono } from "hono";
import { canWrite, roleIn } from "../forge/accounts.ts";
import { resolveCommit } from "../forge/changes.ts";
import { type Env, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { LEVELS, parameters } from "./access.ts";
import { member } from "./group-routes.ts";
import { forbidden, notFound, projectShape } from "./shapes.ts";

const STATES = ["pending", "running", "success", "failed", "canceled", "skipped"];

export function projectRoutes(world: World) {
  const routes = new Hono<Env>();
  routes.get("/", (c) => {
    const access_level = LEVELS[roleIn(c.var.repository, c.var.token.user)];
    return c.json({
      ...projectShape(world, c.var.repository),
      permissions: { project_access: access_level ? { access_level } : null, group_access: null },
    });
  });

  // A user's own role is inherited from the group; one given by `setRole` is the project's.
  routes.get("/members/all/:id", (c) => member(c, world, (user) => roleIn(c.var.repository, user)));
  routes.get("/members/:id", (c) =>
    member(c, world, (user) => c.var.repository.roles.get(user) ?? "outsider"),
  );

  routes.post("/statuses/:sha", async (c) => {
    const { repository, token } = c.var;
    const { state, context, name = context ?? "default", description = "" } = await parameters(c);
    if (!canWrite(repository, token.user)) forbidden();
    if (!STATES.includes(state)) refuse(400, { error: "state does not have a valid value" });
    if (description.length > 255)
      refuse(400, { message: { description: ["is too long (maximum is 255 characters)"] } });
    const commit = resolveCommit(repository, c.req.param("sha")) ?? notFound("Commit");
    // A finished job stays as it is, and a later status is a new job.
    const open = repository.checks.find(
      (each) => each.commit === commit && each.name === name && ["pending", "running"].includes(each.status),
    );
    if (open && (open.status === state || state === "pending"))
      refuse(400, { message: `Cannot transition status via :${state} from :${open.status}` });
    const job = open ?? {
      id: world.nextId(),
      author: token.user,
      name,
      commit,
      status: state,
      title: "",
      summary: "",
      at: world.now(),
    };
    if (!open) repository.checks.push(job);
    Object.assign(job, { status: state, title: description });
    return c.json({ id: job.id, sha: commit, name, status: state, description }, 201);
  });
  return routes;
}
