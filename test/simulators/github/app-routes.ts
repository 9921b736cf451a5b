import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { INSTALLATION_ID, issueToken } from "../forge/accounts.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { Attempt, World } from "../forge/state.ts";
import { grants, privateKey, requireJwt } from "./access.ts";
import { APP_ID } from "./comment-shapes.ts";
import { invalid, notFound, time } from "./shapes.ts";

const HOUR = 3_600_000;
/** Delivery ids are 64-bit, and pass what a JavaScript number holds. */
const FIRST_DELIVERY_ID = 2n ** 60n;
const EVENTS = [
  "pull_request",
  "issue_comment",
  "pull_request_review_comment",
  "pull_request_review_thread",
  "push",
  "check_run",
  "merge_group",
];

export function listDeliveries(c: Call, world: World): Response {
  const item = ({ id, delivery, status, at }: Attempt) => ({
    id: String(FIRST_DELIVERY_ID + BigInt(id)),
    guid: delivery.id,
    delivered_at: time(at),
    redelivery: world.attempts.find((first) => first.delivery === delivery)!.id !== id,
    status: status >= 200 && status < 300 ? "OK" : `Invalid HTTP Response: ${status}`,
    status_code: status,
    event: delivery.event,
    action: delivery.action ?? null,
  });
  const json = JSON.stringify(page(c, world.attempts.toReversed(), 30).map(item));
  return c.body(json.replace(/"id":"(\d+)"/g, '"id":$1'), 200, { "content-type": "application/json" });
}

/** The App itself: `site` takes the browser's manifest, and `api` the calls that need no token. */
export function appRoutes(world: World) {
  const site = new Hono();
  const api = new Hono<Env>();
  const manifests = new Map<string, { text: string; at: number }>();
  const app = { name: "Riffle", events: EVENTS };
  const hook = { url: "http://127.0.0.1:1/webhooks/github", content_type: "json", insecure_ssl: "0" };
  const owner = { login: "acme", id: 1, type: "Organization" };
  const granted = () => ({ permissions: world.switches.permissions, events: app.events });
  const appShape = () => ({
    id: APP_ID,
    slug: "riffle",
    name: app.name,
    owner,
    html_url: `${world.site}/apps/riffle`,
    installations_count: 1,
    ...granted(),
  });
  const installation = () => ({
    id: INSTALLATION_ID,
    app_id: APP_ID,
    app_slug: "riffle",
    account: owner,
    repository_selection: "all",
    suspended_at: null,
    ...granted(),
  });

  site.on("POST", ["/settings/apps/new", "/organizations/:org/settings/apps/new"], async (c) => {
    const text = String((await c.req.parseBody()).manifest ?? "{}");
    const manifest = JSON.parse(text);
    if (!manifest.url) invalid('"url" wasn\'t supplied.');
    const code = randomBytes(20).toString("hex");
    manifests.set(code, { text, at: world.now() });
    const back = new URL(manifest.redirect_url ?? world.site);
    back.searchParams.set("code", code);
    if (c.req.query("state")) back.searchParams.set("state", c.req.query("state")!);
    return c.redirect(back);
  });
  api.post("/app-manifests/:code/conversions", (c) => {
    const { text, at } = manifests.get(c.req.param("code")) ?? notFound();
    manifests.delete(c.req.param("code"));
    if (world.now() - at > HOUR) notFound();
    const manifest = JSON.parse(text);
    Object.assign(app, { name: manifest.name ?? app.name, events: manifest.default_events ?? [] });
    hook.url = manifest.hook_attributes?.url ?? "";
    world.switches.permissions = { metadata: "read", ...manifest.default_permissions };
    return c.json(
      { ...appShape(), client_id: "Iv1.simulated", pem: privateKey(), webhook_secret: world.webhookSecret },
      201,
    );
  });

  api.use("/app/*", requireJwt);
  api.get("/app", (c) => c.json(appShape()));
  api.get("/app/installations", (c) => c.json(page(c, [installation()], 30)));
  api.get(`/app/installations/${INSTALLATION_ID}`, (c) => c.json(installation()));
  api.get("/repos/:owner/:repo/installation", requireJwt, (c) =>
    world.repositories.has(`${c.req.param("owner")}/${c.req.param("repo")}`)
      ? c.json(installation())
      : notFound(),
  );
  api.post("/app/installations/:id/access_tokens", async (c) => {
    if (c.req.param("id") !== String(INSTALLATION_ID)) notFound();
    const asked = JSON.parse((await c.req.text()) || "{}");
    const permissions = asked.permissions ?? { ...world.switches.permissions };
    if (
      !Object.keys(permissions).every((name) => grants(world.switches.permissions, name, permissions[name]))
    ) {
      refuse(422, { message: "The permissions requested are not granted to this installation." });
    }
    const names = [...(asked.repository_ids ?? []), ...(asked.repositories ?? [])];
    const repositories = names.map(
      (name) =>
        [...world.repositories.values()].find(({ id, path }) => id === name || path.endsWith(`/${name}`)) ??
        refuse(422, {
          message:
            "There is at least one repository that does not exist or is not accessible to the parent installation.",
        }),
    );
    const repositoryIds = names.length > 0 ? repositories.map(({ id }) => id) : undefined;
    const expiresAt = world.now() + HOUR;
    const token = issueToken(
      world,
      { user: world.riffle, permissions, repositoryIds, expiresAt },
      `ghs_${APP_ID}_eyJhbGc.eyJpc3M-_.`,
    );
    return c.json(
      {
        token,
        expires_at: time(expiresAt),
        permissions,
        repository_selection: repositoryIds ? "selected" : "all",
      },
      201,
    );
  });

  api.get("/app/hook/config", (c) => c.json({ ...hook, secret: "********" }));
  api.patch("/app/hook/config", async (c) => {
    const { secret, ...rest } = await c.req.json();
    world.webhookSecret = secret ?? world.webhookSecret;
    return c.json({ ...Object.assign(hook, rest), secret: "********" });
  });
  api.get("/app/hook/deliveries", (c) => listDeliveries(c, world));
  api.post("/app/hook/deliveries/:id{\\d+}/attempts", (c) => {
    const attempt = world.attempts.find(
      ({ id }) => FIRST_DELIVERY_ID + BigInt(id) === BigInt(c.req.param("id")),
    );
    world.pending.push((attempt ?? notFound()).delivery);
    return c.json({}, 202);
  });
  return { site, api };
}
