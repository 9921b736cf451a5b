import { Hono } from "hono";
import { roleIn } from "../forge/accounts.ts";
import { type Call, type Env, page } from "../forge/http.ts";
import type { Hook, World } from "../forge/state.ts";
import { readCommit } from "../git/commits.ts";
import { need } from "./access.ts";
import { listDeliveries } from "./app-routes.ts";
import { account, commitShape, invalid, notFound, repositoryShape, userByLogin } from "./shapes.ts";

export function repositoryRoutes(world: World) {
  const routes = new Hono<Env>();
  routes.get("/", (c) => c.json(repositoryShape(world, c.var.repository)));

  routes.get("/branches/:name{.+}", need("contents", "read"), (c) => {
    const { branches, objects, protected: guarded } = c.var.repository;
    const name = c.req.param("name");
    return c.json({
      name,
      commit: commitShape(readCommit(objects, branches.get(name) ?? notFound())),
      protected: guarded.has(name),
    });
  });

  routes.get("/collaborators/:login/permission", (c) => {
    const user = userByLogin(world, c.req.param("login"));
    const outside = c.var.repository.public ? "read" : "none";
    const role = user.bot
      ? "none"
      : { outsider: outside, reader: "read", writer: "write", maintainer: "maintain", owner: "admin" }[
          roleIn(c.var.repository, user)
        ];
    return c.json({
      permission: role === "maintain" ? "write" : role,
      role_name: role,
      user: account(world, user),
    });
  });

  const hooks = (c: Call) => world.hooks.filter(({ owner }) => owner === c.var.repository.path);
  const hookShape = ({ id, settings }: Hook) => ({
    id,
    name: "web",
    active: true,
    events: ["push"],
    ...settings,
  });
  async function save(c: Call, hook: Hook) {
    const { config, ...rest } = await c.req.json();
    world.webhookSecret = config?.secret ?? world.webhookSecret;
    Object.assign(
      hook.settings,
      rest,
      config && { config: { content_type: "form", ...config, secret: "********" } },
    );
    return hookShape(hook);
  }
  routes.use("/hooks/*", need("repository_hooks", "write"));
  routes.get("/hooks", (c) => c.json(page(c, hooks(c), 30).map(hookShape)));
  routes.post("/hooks", async (c) => {
    const { url } = (await c.req.json()).config ?? {};
    if (hooks(c).some(({ settings }) => (settings.config as { url: string }).url === url))
      invalid("Hook already exists on this repository");
    world.hooks.push({ id: world.nextId(), owner: c.var.repository.path, settings: {} });
    return c.json(await save(c, world.hooks.at(-1)!), 201);
  });
  routes.patch("/hooks/:id", async (c) =>
    c.json(await save(c, hooks(c).find(({ id }) => id === Number(c.req.param("id"))) ?? notFound())),
  );
  routes.get("/hooks/:id/deliveries", (c) => listDeliveries(c, world));
  return routes;
}
