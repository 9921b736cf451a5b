import type { Fault, Faults, LoggedRequest } from "../simulator.ts";
import type { Dialect } from "./http.ts";

function describe(request: Request, body: string): LoggedRequest {
  const { method } = request;
  const url = new URL(request.url);
  const path = decodeURIComponent(url.pathname).replace(/^(\/gitlab)?\/api(\/v[34])?(?=\/)/, "");
  const isWrite =
    path === "/graphql" ? /"query":"(\s|\\n)*mutation\b/.test(body) : !["GET", "HEAD"].includes(method);
  const kind = path.endsWith("/access_tokens") ? "auth" : isWrite ? "write" : "read";
  return { method, path, query: url.search.slice(1), body, kind, status: 0 };
}

function matches({ on }: Fault, request: LoggedRequest): boolean {
  if (on === undefined) return request.kind !== "auth";
  if (typeof on === "string") return request.kind === on;
  return typeof on === "function" ? on(request) : on.test(`${request.method} ${request.path}`);
}

/** Stands in front of the routes: logs each request and injects faults. No answer means a dropped connection. */
export function createTraffic(dialect: Dialect) {
  const requests: LoggedRequest[] = [];
  const hooks = new Set<(request: LoggedRequest) => unknown>();
  const late: Request[] = [];
  let armed: (Fault & { skip: number; times: number })[] = [];

  async function answer(request: Request, logged: LoggedRequest): Promise<Response | undefined> {
    for (const hook of [...hooks]) {
      const result = await hook(logged);
      if (result instanceof Response) return result;
    }
    const fault = armed.find((each) => each.times > 0 && matches(each, logged) && each.skip-- <= 0);
    if (!fault) return dialect.fetch(request);
    fault.times--;
    if (fault.effect === "applied") await dialect.fetch(request);
    if (fault.effect === "late") late.push(request);
    if (fault.status === "hang-up") return undefined;
    if (fault.status === "rate-limit") return dialect.throttled(fault.retryAfterSeconds ?? 60);
    const headers =
      fault.retryAfterSeconds === undefined ? undefined : { "retry-after": String(fault.retryAfterSeconds) };
    return Response.json({ message: `Injected ${fault.status}` }, { status: fault.status, headers });
  }

  async function handle(request: Request): Promise<Response | undefined> {
    const body = ["GET", "HEAD"].includes(request.method)
      ? undefined
      : Buffer.from(await request.arrayBuffer());
    const logged = describe(request, body?.toString() ?? "");
    requests.push(logged);
    const response = await answer(
      new Request(request.url, { method: request.method, headers: request.headers, body }),
      logged,
    );
    logged.status = response?.status ?? 0;
    return response;
  }

  const faults: Faults = {
    add: (fault) => void armed.push({ ...fault, skip: fault.skip ?? 0, times: fault.times ?? 1 }),
    onRequest(hook) {
      hooks.add(hook);
      return () => void hooks.delete(hook);
    },
    async landLateWrites() {
      for (const request of late.splice(0)) await dialect.fetch(request);
    },
    clear() {
      armed = [];
      hooks.clear();
    },
  };

  function reset(): void {
    faults.clear();
    late.length = requests.length = 0;
  }
  return { handle, faults, requests, reset };
}
