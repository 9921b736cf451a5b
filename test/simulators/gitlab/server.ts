import { Hono } from "hono";
import { canSee, findRepository, maintains, roleIn, visibleRepositories } from "../forge/accounts.ts";
import { type Dialect, type Env, iso, page } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { requireToken, throttled } from "./access.ts";
import { codeRoutes } from "./code-routes.ts";
import { draftRoutes } from "./draft-routes.ts";
import { serveGraphql } from "./graphql.ts";
import { groupRoutes } from "./group-routes.ts";
import { hookRoutes } from "./hook-routes.ts";
import { noteRoutes } from "./note-routes.ts";
import { projectRoutes } from "./project-routes.ts";
import { requestRoutes } from "./request-routes.ts";
import { account, forbidden, notFound, projectShape } from "./shapes.ts";
import { statusRoutes } from "./status-routes.ts";
import { surroundingRoutes } from "./surrounding-routes.ts";
import { announce } from "./webhooks.ts";

const PROJECT = "/v4/projects/:project";
const REQUEST = `${PROJECT}/merge_requests/:iid`;

export function createGitlab(world: World): Dialect {
  const api = new Hono<Env>().basePath(world.options.selfHosted ? "/gitlab/api" : "/api");
  api.use(requireToken(world));
  api.post("/graphql", serveGraphql(world));
  api.get("/v4/version", (c) => c.json({ version: world.switches.oldServer ? "17.0.0" : "19.1.0" }));
  api.get("/v4/user", (c) => c.json({ ...account(world, c.var.token.user), bot: c.var.token.user.bot }));
  api.get("/v4/users/:id", (c) => {
    const user = [...world.users.values()].find(({ id }) => String(id) === c.req.param("id"));
    return user ? c.json({ ...account(world, user), bot: user.bot }) : notFound("User");
  });
  api.get("/v4/personal_access_tokens/self", (c) => {
    const { user, readOnly, expiresAt } = c.var.token;
    const expires_at = expiresAt ? iso(expiresAt).slice(0, 10) : null;
    return c.json({
      id: user.id,
      name: "riffle",
      user_id: user.id,
      active: true,
      revoked: false,
      scopes: [readOnly ? "read_api" : "api"],
      expires_at,
    });
  });
  api.get("/v4/projects", (c) => {
    const { membership, last_activity_after } = c.req.query();
    const projects = visibleRepositories(world, c.var.token)
      .filter((each) => membership !== "true" || roleIn(each, c.var.token.user) !== "outsider")
      .filter(({ activeAt }) => !last_activity_after || activeAt > Date.parse(last_activity_after));
    return c.json(page(c, projects, 20, true).map((each) => projectShape(world, each)));
  });

  api.route("/v4/groups/:group", groupRoutes(world));
  api.route(PROJECT, statusRoutes(world));

  api.use(`${PROJECT}/*`, (c, next) => {
    const repository = findRepository(world, c.req.param("project"));
    c.set("repository", repository && canSee(repository, c.var.token) ? repository : notFound("Project"));
    return next();
  });
  api.use(`${REQUEST}/*`, (c, next) => {
    c.set("change", c.var.repository.changes.get(Number(c.req.param("iid"))) ?? notFound());
    return next();
  });
  api.route(PROJECT, projectRoutes(world));
  api.route(
    `${PROJECT}/hooks`,
    hookRoutes(world, ({ var: { repository, token } }) =>
      maintains(roleIn(repository, token.user)) ? repository.path : forbidden(),
    ),
  );
  api.route(`${PROJECT}/repository`, codeRoutes(world));
  api.route(PROJECT, requestRoutes(world));
  api.route(PROJECT, surroundingRoutes(world));
  api.route(REQUEST, noteRoutes(world));
  api.route(REQUEST, draftRoutes(world));
  api.notFound((c) => c.json({ error: "404 Not Found" }, 404));

  return {
    fetch: api.fetch,
    announce: (event) => announce(world, event),
    throttled,
    settings: (token) => ({
      GITLAB_URL: world.site,
      GITLAB_TOKEN: token,
      GITLAB_WEBHOOK_SECRET: world.webhookSecret,
    }),
  };
}
