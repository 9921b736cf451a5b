import { Hono } from "hono";
import { canSee, validToken, visibleRepositories } from "../forge/accounts.ts";
import { type Dialect, type Env, page, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { archive } from "../git/diff.ts";
import { denial, privateKey, requireToken, SECONDARY_LIMIT } from "./access.ts";
import { appRoutes } from "./app-routes.ts";
import { checkRoutes } from "./check-routes.ts";
import { codeRoutes } from "./code-routes.ts";
import { commentRoutes } from "./comment-routes.ts";
import { APP_ID } from "./comment-shapes.ts";
import { serveGraphql } from "./graphql.ts";
import { pullRoutes } from "./pull-routes.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import { account, notFound, repositoryShape, userByLogin } from "./shapes.ts";
import { serveLog, surroundingRoutes } from "./surrounding-routes.ts";
import { announce } from "./webhooks.ts";

const REPOSITORY = "/repos/:owner/:repo";

export function createGithub(world: World): Dialect {
  const { site, api } = appRoutes(world);
  const authenticate = requireToken(world);
  api.use(authenticate);
  api.get("/user", (c) =>
    c.var.token.permissions
      ? refuse(403, { message: denial(c.var.token) })
      : c.json(account(world, c.var.token.user)),
  );
  api.get("/users/:login", (c) => c.json(account(world, userByLogin(world, c.req.param("login")))));
  api.get("/installation/repositories", (c) => {
    if (!c.var.token.permissions)
      refuse(403, { message: "You must authenticate with an installation access token" });
    const all = visibleRepositories(world, c.var.token);
    return c.json({
      total_count: all.length,
      repositories: page(c, all, 30).map((each) => repositoryShape(world, each)),
    });
  });

  api.use(`${REPOSITORY}/*`, (c, next) => {
    const repository = world.repositories.get(`${c.req.param("owner")}/${c.req.param("repo")}`);
    c.set("repository", repository && canSee(repository, c.var.token) ? repository : notFound());
    const number = /\/repos\/[^/]+\/[^/]+\/(?:pulls|issues)\/(?!comments\/)([^/]+)/.exec(c.req.path)?.[1];
    if (number) c.set("change", c.var.repository.changes.get(Number(number)) ?? notFound());
    return next();
  });
  for (const routes of [
    repositoryRoutes,
    checkRoutes,
    codeRoutes,
    commentRoutes,
    pullRoutes,
    surroundingRoutes,
  ])
    api.route(REPOSITORY, routes(world));

  const app = new Hono<Env>();
  app.route("/", site);
  app.get("/codeload/:owner/:repo/:commit", async (c) => {
    const { owner, repo, commit } = c.req.param();
    const repository = world.repositories.get(`${owner}/${repo}`) ?? notFound();
    if (!validToken(world, c.req.query("token"))?.repositoryIds?.includes(repository.id)) notFound();
    const bytes = await archive(
      repository.objects,
      commit,
      `${owner}-${repo}-${commit.slice(0, 7)}`,
      world.options.quickDiffs,
    );
    return new Response(bytes, { headers: { "content-type": "application/x-gzip" } });
  });
  app.get("/logs/:id", serveLog(world));
  app.post(world.options.selfHosted ? "/api/graphql" : "/graphql", authenticate, serveGraphql(world));
  app.route(world.options.selfHosted ? "/api/v3" : "/", api);
  app.notFound((c) => c.json({ message: "Not Found" }, 404));

  return {
    fetch: app.fetch,
    announce: (event) => announce(world, event),
    throttled: (seconds) =>
      Response.json(SECONDARY_LIMIT, { status: 403, headers: { "retry-after": String(seconds) } }),
    settings: (token) => ({
      GITHUB_API_URL: world.api,
      GITHUB_WEBHOOK_SECRET: world.webhookSecret,
      ...(world.options.auth === "token"
        ? { GITHUB_TOKEN: token }
        : { GITHUB_APP_ID: String(APP_ID), GITHUB_PRIVATE_KEY: privateKey() }),
    }),
  };
}
