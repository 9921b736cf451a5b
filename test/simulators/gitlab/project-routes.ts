import { Hono } from "hono";
import { roleIn } from "../forge/accounts.ts";
import { type Env, page } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { LEVELS } from "./access.ts";
import { member } from "./group-routes.ts";
import { projectShape } from "./shapes.ts";

export function projectRoutes(world: World) {
  const routes = new Hono<Env>();
  routes.get("/", (c) => {
    const access_level = LEVELS[roleIn(c.var.repository, c.var.token.user)];
    return c.json({
      ...projectShape(world, c.var.repository),
      only_allow_merge_if_pipeline_succeeds: world.switches.pipelinesMustSucceed,
      permissions: { project_access: access_level ? { access_level } : null, group_access: null },
    });
  });

  // A user's own role is inherited from the group; one given by `setRole` is the project's.
  routes.get("/members/all/:id", (c) => member(c, world, (user) => roleIn(c.var.repository, user)));
  routes.get("/members/:id", (c) =>
    member(c, world, (user) => c.var.repository.roles.get(user) ?? "outsider"),
  );

  routes.get("/protected_branches", (c) => {
    const maintainers = [{ access_level: LEVELS.maintainer, user_id: null, group_id: null }];
    const rule = (name: string) => ({
      name,
      push_access_levels: maintainers,
      merge_access_levels: maintainers,
    });
    return c.json(page(c, [...c.var.repository.protected], 20, true).map(rule));
  });
  return routes;
}
