import { generateKeyPairSync, type KeyPairKeyObjectResult, verify } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { canWrite, validToken } from "../forge/accounts.ts";
import { type Call, createLimiter, type Env, refuse } from "../forge/http.ts";
import type { Repository, Token, World } from "../forge/state.ts";
import type { Permissions } from "../simulator.ts";
import { APP_ID } from "./comment-shapes.ts";

let keys: KeyPairKeyObjectResult | undefined;
/** Making a key is slow, so a process makes one. */
function appKeys() {
  keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return keys;
}
export const privateKey = () => String(appKeys().privateKey.export({ type: "pkcs1", format: "pem" }));

const credential = (c: Call) => /^(?:token|bearer) (.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];

/** The signer reads the real clock, so this check does too. */
export const requireJwt: MiddlewareHandler<Env> = (c, next) => {
  const [header, claims, signature] = credential(c)?.split(".") ?? [];
  const signed = Buffer.from(`${header}.${claims}`);
  if (!signature || !verify("sha256", signed, appKeys().publicKey, Buffer.from(signature, "base64url"))) {
    refuse(401, { message: "A JSON web token could not be decoded" });
  }
  const { iss, exp } = JSON.parse(Buffer.from(claims!, "base64url").toString());
  if (String(iss) !== String(APP_ID)) refuse(401, { message: "Integration not found" });
  const secondsLeft = exp - Date.now() / 1000;
  if (!(secondsLeft > 0 && secondsLeft <= 600))
    refuse(401, { message: "'Expiration time' claim ('exp') is not valid" });
  return next();
};

export const grants = (held: Permissions, name: string, level: string) =>
  held[name] === "write" || held[name] === level;

export function isAllowed(
  token: Token,
  repository: Repository,
  name: string,
  level: "read" | "write",
): boolean {
  if (token.permissions) return name === "metadata" || grants(token.permissions, name, level);
  return (
    level === "read" || (!token.readOnly && (name === "pull_requests" || canWrite(repository, token.user)))
  );
}

export const denial = (token: Token) =>
  `Resource not accessible by ${token.permissions ? "integration" : "personal access token"}`;

export function need(name: string, level: "read" | "write"): MiddlewareHandler<Env> {
  return (c, next) => {
    const { token, repository } = c.var;
    if (!isAllowed(token, repository, name, level)) {
      refuse(403, { message: denial(token) }, { "x-accepted-github-permissions": `${name}=${level}` });
    }
    return next();
  };
}

export const SECONDARY_LIMIT = {
  message: "You have exceeded a secondary rate limit. Please wait before you try again.",
};

export function requireToken(world: World): MiddlewareHandler<Env> {
  const use = createLimiter(world.now);
  return (c, next) => {
    const token =
      validToken(world, credential(c)) ?? refuse(401, { message: "Bad credentials", status: "401" });
    c.set("token", token);
    if (!world.switches.rateLimits) return next();

    const isGraphql = c.req.path.endsWith("/graphql");
    const key = `${token.user.id} ${isGraphql}`;
    const { left, wait } = use(`${key} primary`, 5000, 3600);
    const headers = {
      "x-ratelimit-remaining": String(Math.max(0, left)),
      "x-ratelimit-reset": String(Math.ceil(world.now() / 1000) + wait),
    };
    const message = "API rate limit exceeded";
    if (left < 0)
      refuse(
        isGraphql ? 200 : 403,
        isGraphql ? { errors: [{ type: "RATE_LIMITED", message }] } : { message },
        headers,
      );
    for (const [name, value] of Object.entries(headers)) c.header(name, value);

    const limits = [
      use(`${key} points`, isGraphql ? 2000 : 900, 60, isGraphql || c.req.method === "GET" ? 1 : 5),
    ];
    if (c.req.method === "POST" && !isGraphql)
      limits.push(use(`${key} content`, 80, 60), use(`${key} hourly`, 500, 3600));
    const spent = limits.findLast((limit) => limit.left < 0);
    if (spent) refuse(403, SECONDARY_LIMIT, { "retry-after": String(spent.wait) });
    return next();
  };
}
