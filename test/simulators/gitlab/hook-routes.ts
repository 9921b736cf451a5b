import { Hono } from "hono";
import { type Call, type Env, iso, page, refuse } from "../forge/http.ts";
import type { Attempt, Hook, World } from "../forge/state.ts";
import { parameters } from "./access.ts";
import { notFound } from "./shapes.ts";

/** For a project or a group. `ownerOf` gives its path, and refuses those who may not manage it. */
export function hookRoutes(world: World, ownerOf: (c: Call) => string) {
  const routes = new Hono<Env>();
  function hooks(c: Call): Hook[] {
    const path = ownerOf(c);
    return world.hooks.filter(({ owner }) => owner === path);
  }
  const hookOf = (c: Call) => hooks(c).find(({ id }) => id === Number(c.req.param("id"))) ?? notFound();
  const shape = ({ id, settings }: Hook) => ({
    id,
    push_events: true,
    merge_requests_events: false,
    note_events: false,
    pipeline_events: false,
    alert_status: "executable",
    disabled_until: null,
    ...settings,
  });

  async function save(c: Call, hook: Hook) {
    const { token, signing_token, ...settings } = await parameters(c);
    if (!settings.url) refuse(400, { error: "url is missing" });
    world.webhookSecret = signing_token ?? token ?? world.webhookSecret;
    Object.assign(hook.settings, settings);
    if (!world.hooks.includes(hook)) world.hooks.push(hook);
    return shape(hook);
  }

  routes.get("/", (c) => c.json(page(c, hooks(c), 20, true).map(shape)));
  routes.post("/", async (c) =>
    c.json(await save(c, { id: world.nextId(), owner: ownerOf(c), settings: {} }), 201),
  );
  routes.get("/:id", (c) => c.json(shape(hookOf(c))));
  routes.put("/:id", async (c) => c.json(await save(c, hookOf(c))));
  routes.delete("/:id", (c) => {
    world.hooks.splice(world.hooks.indexOf(hookOf(c)), 1);
    return c.body(null, 204);
  });

  routes.get("/:id/events", (c) => {
    const { url } = hookOf(c).settings;
    const event = ({ id, delivery, status, at }: Attempt) => {
      return {
        id,
        url,
        trigger: `${delivery.payload.object_kind}_hooks`,
        response_status: status ? String(status) : "internal error",
        created_at: iso(at),
      };
    };
    return c.json(page(c, world.attempts.toReversed(), 20, true).map(event));
  });
  routes.post("/:id/events/:event/resend", (c) => {
    hookOf(c);
    world.pending.push(
      (world.attempts.find(({ id }) => id === Number(c.req.param("event"))) ?? notFound()).delivery,
    );
    return c.json({ response_status: 200 }, 201);
  });
  return routes;
}
