import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Change, Happening, Repository, Token } from "./state.ts";

export type Env = { Variables: { token: Token; repository: Repository; change: Change } };
export type Call = Context<Env>;

/** What differs between the forges, apart from their routes' paths. */
export interface Dialect {
  fetch(request: Request): Response | Promise<Response>;
  announce(event: Happening): void;
  throttled(seconds: number): Response;
  settings(token: string): Record<string, string>;
}

export function refuse(status: number, body: object, headers?: Record<string, string>): never {
  throw new HTTPException(status as 400, { res: Response.json(body, { status, headers }) });
}

export const iso = (time: number) => new Date(time).toISOString();

/** One page of `items`, with the `Link` header. GitLab adds its own headers, and no totals above 10,000 rows. */
export function page<T>(c: Call, items: T[], defaultSize: number, isGitlab = false): T[] {
  const size = Math.min(Number(c.req.query("per_page")) || defaultSize, 100);
  const number = Number(c.req.query("page")) || 1;
  const last = Math.max(1, Math.ceil(items.length / size));
  const link = (to: number, rel: string) => {
    const url = new URL(c.req.url);
    url.searchParams.set("page", String(to));
    return `<${url}>; rel="${rel}"`;
  };
  const hasTotals = !isGitlab || items.length <= 10_000;
  if (number < last)
    c.header("link", [link(number + 1, "next"), ...(hasTotals ? [link(last, "last")] : [])].join(", "));
  if (isGitlab) {
    c.header("x-page", String(number));
    c.header("x-per-page", String(size));
    c.header("x-next-page", number < last ? String(number + 1) : "");
    if (hasTotals) c.header("x-total", String(items.length));
    if (hasTotals) c.header("x-total-pages", String(last));
  }
  return items.slice((number - 1) * size, number * size);
}

/** Counts one use of a limit, and tells what is left of it and for how many seconds. */
export function createLimiter(now: () => number) {
  const windows = new Map<string, { used: number; end: number }>();
  return (key: string, limit: number, seconds: number, cost = 1) => {
    if ((windows.get(key)?.end ?? 0) <= now()) windows.set(key, { used: 0, end: now() + seconds * 1000 });
    const window = windows.get(key)!;
    window.used += cost;
    return { left: limit - window.used, wait: Math.ceil((window.end - now()) / 1000) };
  };
}
