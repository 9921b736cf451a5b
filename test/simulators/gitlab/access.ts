import type { MiddlewareHandler } from "hono";
import { validToken } from "../forge/accounts.ts";
import { type Call, createLimiter, type Env, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";

export const LEVELS = { outsider: 0, reader: 20, writer: 30, maintainer: 40, owner: 50 };

/** GitLab.com's limits for one user in a minute. */
const LIMITS: [RegExp, number][] = [
  [/./, 2000],
  [/^POST .*\/(notes|discussions)$/, 60],
  [/\/repository\/files\//, 500],
  [/\/repository\/archive/, 5],
];

export const throttled = (seconds: number) =>
  new Response("Retry later\n", { status: 429, headers: { "retry-after": String(seconds) } });

export function requireToken(world: World): MiddlewareHandler<Env> {
  const use = createLimiter(world.now);
  return async (c, next) => {
    const secret = c.req.header("private-token") ?? c.req.header("authorization")?.replace(/^Bearer /, "");
    const token = validToken(world, secret) ?? refuse(401, { message: "401 Unauthorized" });
    c.set("token", token);
    if (token.readOnly && c.req.method !== "GET" && !c.req.path.endsWith("/graphql")) {
      refuse(403, {
        error: "insufficient_scope",
        error_description: "The request requires higher privileges than provided by the access token.",
        scope: "api",
      });
    }
    for (const [pattern, limit] of world.switches.rateLimits ? LIMITS : []) {
      if (!pattern.test(`${c.req.method} ${c.req.path}`)) continue;
      const { left, wait } = use(`${token.user.id} ${pattern}`, limit, 60);
      if (left < 0) return throttled(wait);
    }
    return next();
  };
}

// biome-ignore lint/suspicious/noExplicitAny: each route checks the parameters that it takes
export type Parameters = Record<string, any>;

/** Rails merges the query and the body, and reads `position[new_line]` in either as a nested value. */
export async function parameters(c: Call): Promise<Parameters> {
  const isJson = c.req.header("content-type")?.includes("json");
  const merged: Parameters = isJson ? JSON.parse((await c.req.text()) || "{}") : {};
  for (const [name, value] of Object.entries({
    ...c.req.query(),
    ...(isJson ? {} : await c.req.parseBody()),
  })) {
    const keys = name.split(/[[\]]+/).filter(Boolean);
    let holder = merged;
    for (const key of keys.slice(0, -1)) {
      if (!Object.hasOwn(holder, key)) holder[key] = {};
      holder = holder[key];
    }
    holder[keys.at(-1)!] = value;
  }
  return merged;
}
