import { Hono } from "hono";
import { maintains, visibleRepositories } from "../forge/accounts.ts";
import { type Call, type Env, page } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { sha1 } from "../forge/threads.ts";
import type { Role, User } from "../simulator.ts";
import { LEVELS } from "./access.ts";
import { hookRoutes } from "./hook-routes.ts";
import { account, forbidden, notFound, projectShape } from "./shapes.ts";

export function member(c: Call, world: World, roleOf: (user: User) => Role) {
  const user = [...world.users.values()].find(({ id }) => id === Number(c.req.param("id"))) ?? notFound();
  return c.json({ ...account(world, user), access_level: LEVELS[roleOf(user)] || notFound() });
}

/** A group exists when a project's path starts with it. */
export function groupRoutes(world: World) {
  const routes = new Hono<Env>();
  function groupOf(c: Call) {
    const paths = visibleRepositories(world, c.var.token).flatMap(({ path }) =>
      [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)),
    );
    const groups = paths.map((path) => ({
      id: Number.parseInt(sha1(path).slice(0, 6), 16),
      full_path: path,
      web_url: `${world.site}/groups/${path}`,
    }));
    return (
      groups.find(({ id, full_path }) => [String(id), full_path].includes(c.req.param("group")!)) ??
      notFound("Group")
    );
  }

  routes.get("/", (c) => c.json(groupOf(c)));
  routes.get("/members/all/:id", (c) => member(c, world, ({ role }) => role));
  routes.get("/projects", (c) => {
    const prefix = `${groupOf(c).full_path}/`;
    const projects = visibleRepositories(world, c.var.token).filter(
      ({ path }) =>
        path.startsWith(prefix) &&
        (c.req.query("include_subgroups") === "true" || !path.includes("/", prefix.length)),
    );
    return c.json(page(c, projects, 20, true).map((each) => projectShape(world, each)));
  });
  routes.route(
    "/hooks",
    hookRoutes(world, (c) => (maintains(c.var.token.user.role) ? groupOf(c).full_path : forbidden())),
  );
  return routes;
}
