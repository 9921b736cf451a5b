import { randomBytes } from "node:crypto";
import { addUser, issueToken, userNamed } from "./forge/accounts.ts";
import { createRepository } from "./forge/repository-controls.ts";
import type { World } from "./forge/state.ts";
import { createTraffic } from "./forge/traffic.ts";
import { controlWebhooks } from "./forge/webhooks.ts";
import { createGithub } from "./github/server.ts";
import { createGitlab } from "./gitlab/server.ts";
import { listen } from "./listen.ts";
import type { ForgeName, Simulator, SimulatorOptions, Switches } from "./simulator.ts";

export async function startSimulator(forge: ForgeName, options: SimulatorOptions = {}): Promise<Simulator> {
  const server = options.listen === false ? undefined : await listen((request) => traffic.handle(request));
  const world = createWorld(forge, server?.origin ?? "http://127.0.0.1:1", options);
  const dialect = forge === "github" ? createGithub(world) : createGitlab(world);
  world.announce = dialect.announce;
  const traffic = createTraffic(dialect);
  let token = issueToken(world, { user: world.riffle });
  const env = dialect.settings(token);

  /** Does what Node's `fetch` would: it sends the fetch mode, follows redirects and fails on a dropped connection. */
  const fetchInProcess: typeof fetch = async (input, init) => {
    const request = new Request(input, init);
    request.signal.throwIfAborted();
    request.headers.set("sec-fetch-mode", request.mode);
    const response = await traffic.handle(request);
    if (!response) throw new TypeError("fetch failed");
    if (response.status === 302 && request.redirect === "follow")
      return fetchInProcess(response.headers.get("location")!);
    return Object.defineProperty(response, "url", { value: request.url });
  };

  function reset(): void {
    for (const { objects } of world.repositories.values()) objects.remove();
    world.repositories.clear();
    world.pending.length = world.attempts.length = world.hooks.length = 0;
    traffic.reset();
  }

  return {
    forge,
    url: forge === "github" ? world.api : world.site,
    env,
    fetch: fetchInProcess,
    switches: world.switches,
    get riffle() {
      return world.riffle;
    },
    addUser: (login, details) => addUser(world, login, details),
    user: (login) => userNamed(world, login),
    createRepository: (details) => createRepository(world, details),
    issueToken: ({ by, readOnly, expiresAt } = {}) =>
      issueToken(world, {
        user: by ? userNamed(world, by) : world.riffle,
        readOnly,
        expiresAt: expiresAt?.getTime(),
      }),
    rotateToken() {
      const former = world.riffle;
      world.tokens.delete(token);
      world.riffle = addUser(world, `riffle-${world.own.size + 1}`, former);
      world.own.add(world.riffle);
      token = issueToken(world, { user: world.riffle });
      Object.assign(env, dialect.settings(token));
      return { token, former };
    },
    webhooks: controlWebhooks(world),
    faults: traffic.faults,
    requests: traffic.requests,
    reset,
    async close() {
      await server?.close();
      for (const { objects } of world.repositories.values()) objects.remove();
    },
  };
}

function createWorld(forge: ForgeName, origin: string, options: SimulatorOptions): World {
  const isGithub = forge === "github";
  const site = !isGithub && options.selfHosted ? `${origin}/gitlab` : origin;
  const switches: Switches = {
    permissions: options.permissions ?? {
      metadata: "read",
      contents: "write",
      issues: "read",
      pull_requests: "write",
      checks: "write",
      merge_queues: "read",
      actions: "read",
    },
    lag: options.lag ?? 0,
    resolveOnPush: options.resolveOnPush ?? false,
    oldServer: options.oldServer ?? false,
    hideAppResolver: options.hideAppResolver ?? false,
    hideAppViewer: options.hideAppViewer ?? false,
    pipelinesMustSucceed: options.pipelinesMustSucceed ?? true,
    webhookStyle: options.webhookStyle ?? "plain",
    maxPatchBytes: options.maxPatchBytes ?? (isGithub ? 500_000 : 20_000),
    maxFiles: options.maxFiles ?? (isGithub ? 3000 : 1000),
    maxTreeEntries: options.maxTreeEntries ?? 100_000,
    rateLimits: options.rateLimits ?? false,
  };
  const riffle = { id: 100, login: "riffle", bot: options.auth !== "token", role: "writer" as const };
  let lastId = riffle.id;
  const isSigned = !isGithub && switches.webhookStyle === "signed";
  const world: World = {
    forge,
    options,
    switches,
    site,
    api: isGithub ? (options.selfHosted ? `${site}/api/v3` : site) : `${site}/api/v4`,
    now: options.now ?? (() => Date.now()),
    nextId: () => ++lastId,
    users: new Map([[riffle.login, riffle]]),
    riffle,
    own: new Set([riffle]),
    tokens: new Map(),
    repositories: new Map(),
    webhookSecret: isSigned ? `whsec_${randomBytes(32).toString("base64")}` : randomBytes(20).toString("hex"),
    hooks: [],
    pending: [],
    attempts: [],
    announce() {},
  };
  addUser(world, "author");
  addUser(world, "dependency-bot", { bot: true });
  for (const role of ["maintainer", "reader", "outsider"] as const) addUser(world, role, { role });
  addUser(world, "colleague");
  addUser(world, "owner", { role: "owner" });
  return world;
}
