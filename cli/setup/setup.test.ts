import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { DAY, systemClock } from "@riffle/runtime/clock";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { sealSettings } from "@riffle/runtime/settings/sealed";
import { Command } from "commander";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../test/simulators/listen.ts";
import { startModelServer } from "../../test/simulators/model.ts";
import { startSimulator } from "../../test/simulators/start.ts";
import { confirmApp } from "../../test/support/confirm-app.ts";
import { caller } from "../../test/support/forge-calls.ts";
import { memoryLog } from "../../test/support/memory-log.ts";
import { memoryQueue } from "../../test/support/memory-queue.ts";
import { memoryStore } from "../../test/support/memory-store.ts";
import * as doctor from "../commands/doctor.ts";
import * as setup from "../commands/setup.ts";
import { createPipeline } from "../serve/pipeline.ts";

const CONFLICT = { "a.ts": "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n" };

/** A forge, an empty data folder, and a server that reads its settings at each `restart`. */
async function scene(forge, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "riffle-setup-"));
  const sim = await startSimulator(forge, options);
  const repository = sim.createRepository({ files: { "a.ts": "one\n" } });
  const parts = {
    clock: systemClock,
    log: memoryLog(),
    store: memoryStore(),
    reviewQueue: memoryQueue(),
    publishQueue: memoryQueue(),
  };
  const running = { pipeline: undefined };
  const server = await listen(async (request) => running.pipeline?.app.fetch(request));
  vi.stubEnv("RIFFLE_DATA_DIR", folder);
  vi.stubEnv(forge === "github" ? "GITHUB_API_URL" : "GITLAB_URL", sim.url);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    await Promise.all([sim.close(), server.close()]);
    rmSync(folder, { recursive: true });
  });

  return {
    sim,
    repository,
    folder,
    url: server.origin,
    saved: () => JSON.parse(readFileSync(join(folder, "settings.json"), "utf8")).settings,
    async restart(environment) {
      running.pipeline = createPipeline({
        ...parts,
        environment: environment ?? (await localEnvironment(process.env)),
      });
    },
    async deliver() {
      const statuses = await sim.webhooks.deliver(server.origin);
      await running.pipeline.drain();
      return statuses;
    },
    async riffle(line, input = "") {
      const lines = [];
      vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([input]));
      vi.spyOn(console, "log").mockImplementation((text) => {
        lines.push(text);
        confirmApp(text);
      });
      const program = new Command().exitOverride();
      for (const [name, { define }] of Object.entries({ setup, doctor })) await define(program.command(name));
      await program.parseAsync(line.split(" "), { from: "user" });
      const code = process.exitCode ?? 0;
      process.exitCode = undefined;
      return { code, output: lines.join("\n") };
    },
  };
}

async function gitlabScene() {
  const found = await scene("gitlab", { selfHosted: true });
  vi.stubEnv("GITLAB_ADMIN_TOKEN", found.sim.issueToken({ by: "maintainer" }));
  const connect = `setup gitlab --url ${found.url} --project ${found.repository.ref.path} --token-stdin`;
  return { ...found, connect };
}

const writes = (sim, method) =>
  sim.requests.filter((request) => request.method === method && request.path.includes("/hooks"));

describe("GitHub", () => {
  test("the manifest flow makes one App, whose webhooks lead to a review", async () => {
    const { sim, repository, riffle, restart, deliver, url, saved } = await scene("github");
    const { output } = await riffle(`setup github --url ${url} --org acme --no-resolve`);
    expect(saved().GITHUB_FORMER_ACCOUNT_IDS).toBe(String(sim.riffle.id));
    expect(output).toContain("write access to the repository's contents");
    expect(output).not.toContain(saved().GITHUB_WEBHOOK_SECRET);
    expect(sim.switches.permissions.contents).toBe("read");
    const first = saved();
    await riffle("setup github");
    expect(saved()).toEqual(first);
    expect(sim.requests.filter(({ path }) => path.endsWith("/conversions"))).toHaveLength(1);

    await restart();
    const pull = repository.open({ files: CONFLICT });
    await deliver();
    expect(pull.threads()).toHaveLength(1);
    expect(await riffle("doctor")).toMatchObject({
      code: 0,
      output: expect.stringContaining("marked as fixed"),
    });
  });

  test("doctor names each fault with its fix", async () => {
    const { sim, repository, riffle, restart, deliver, url, folder } = await scene("github");
    writeFileSync(join(folder, "key.pem"), sim.env.GITHUB_PRIVATE_KEY);
    await riffle(
      `setup github --url ${url} --app-id ${sim.env.GITHUB_APP_ID} --private-key-file ${folder}/key.pem`,
    );
    await restart({ ...sim.env, GITHUB_WEBHOOK_SECRET: "another" });
    sim.switches.permissions.pull_requests = "read";
    repository.open({ files: CONFLICT });
    await deliver();
    const { code, output } = await riffle("doctor");
    expect(code).toBe(1);
    expect(output).toMatch(/fail .*refuses the stored secret\n +Fix: Start or restart/);
    expect(output).toMatch(/fail .*missing pull_requests: write\n +Fix: /);
    expect(output).toMatch(/fail .*failed, the latest with 401\n +Fix: .*riffle setup github/);
  });

  test("a token's hook is created once", async () => {
    const { sim, repository, riffle, restart, url } = await scene("github", { auth: "token" });
    vi.stubEnv("GITHUB_ADMIN_TOKEN", sim.issueToken({ by: "maintainer" }));
    await riffle(
      `setup github --url ${url} --repo ${repository.ref.path} --token-stdin`,
      sim.env.GITHUB_TOKEN,
    );
    await riffle("setup github");
    expect([writes(sim, "POST").length, writes(sim, "PATCH").length]).toEqual([1, 1]);
    await restart();
    expect(await riffle("doctor")).toMatchObject({
      code: 0,
      output: expect.stringMatching(/ok +GitHub hook/),
    });
  });
});

describe("GitLab", () => {
  test("a token with too little scope or role changes nothing", async () => {
    const { sim, riffle, connect, saved } = await gitlabScene();
    for (const weak of [{ readOnly: true }, { by: "reader" }]) {
      await expect(riffle(connect, sim.issueToken(weak))).rejects.toThrow("Nothing was changed");
    }
    expect(saved).toThrow(/ENOENT/);
    expect(writes(sim, "POST")).toEqual([]);
  });

  test("a group's hook is created once", async () => {
    const { sim, riffle, url, saved } = await gitlabScene();
    await riffle(`setup gitlab --url ${url} --group acme/platform --token-stdin`, sim.env.GITLAB_TOKEN);
    await riffle("setup gitlab");
    expect(saved().GITLAB_GROUPS).toBe("acme/platform");
    expect([writes(sim, "POST").length, writes(sim, "PUT").length]).toEqual([1, 1]);
  });

  test("a stored token is not sent to another host", async () => {
    const { sim, riffle, connect } = await gitlabScene();
    await riffle(connect, sim.env.GITLAB_TOKEN);
    await expect(riffle("setup gitlab --gitlab-url http://127.0.0.1:1")).rejects.toThrow(
      /credentials belong to/,
    );
  });

  test("rotating the secret and the token, with a thread open, loses and repeats nothing", async () => {
    const { sim, repository, riffle, connect, restart, deliver, saved } = await gitlabScene();
    await riffle(connect, sim.env.GITLAB_TOKEN);
    await restart();
    const pull = repository.open({ files: CONFLICT });
    const statuses = await deliver();
    let pushes = 0;
    async function push() {
      pull.push({ "b.txt": `${++pushes}\n` });
      statuses.push(...(await deliver()));
    }

    const before = saved().GITLAB_WEBHOOK_SECRET;
    expect((await riffle("setup gitlab --rotate-secret")).output).toContain("keep the secret that they have");
    await expect(riffle("setup gitlab --rotate-secret")).rejects.toThrow(/under way/);
    await expect(riffle("setup gitlab --drop-previous-secret")).rejects.toThrow(/still in use/);
    await push();
    await restart();
    await push();
    await riffle("setup gitlab --drop-previous-secret");
    await riffle("setup gitlab --token-stdin", sim.rotateToken().token);
    await restart();
    await push();

    expect(Object.values(saved())).not.toContain(before);
    expect(statuses.filter((status) => status > 202)).toEqual([]);
    expect(writes(sim, "POST")).toHaveLength(1);
    expect(pull.threads()).toMatchObject([{ resolved: false }]);
    expect(pull.comments().at(-1).body).toContain(pull.head.slice(0, 7));
  });

  test("doctor warns before a token expires, and calls the model once", async () => {
    const { sim, riffle, connect, restart } = await gitlabScene();
    await riffle(connect, sim.issueToken({ expiresAt: new Date(Date.now() + 10 * DAY) }));
    await restart();
    const model = await startModelServer(() => ({ ok: true }));
    onTestFinished(() => model.close());
    for (const [name, value] of Object.entries({
      RIFFLE_MODEL: "m",
      OPENAI_BASE_URL: model.url,
      OPENAI_API_KEY: "test",
    })) {
      vi.stubEnv(name, value);
    }
    const { code, output } = await riffle("doctor");
    expect(output).toMatch(/warn +GITLAB_TOKEN: expires on .*\n +Fix: .*--token-stdin/);
    expect(output).toMatch(/ok +Model m/);
    expect([code, model.calls.length]).toEqual([0, 1]);
  });

  test("doctor says where a gate is not in force, and what to do", async () => {
    const { sim, repository, riffle, connect, restart, url } = await gitlabScene();
    await riffle(connect, sim.env.GITLAB_TOKEN);
    await restart();
    sim.switches.pipelinesMustSucceed = false;
    expect((await riffle("doctor")).output).not.toContain("in force");

    repository.push({ ".riffle.yml": "gate:\n  failOn: major\n" });
    repository.protect("develop");
    repository.open({ files: { "b.ts": "two\n" }, fork: true, branch: "main" });
    const admin = caller(sim, process.env.GITLAB_ADMIN_TOKEN);
    const hooks = `/projects/${repository.ref.id}/hooks`;
    const [hook] = (await admin("GET", hooks)).body;
    await admin("PUT", `${hooks}/${hook.id}`, { url: `${url}/webhooks/gitlab`, pipeline_events: false });
    const { code, output } = await riffle("doctor");
    expect(code).toBe(1);
    expect(output).toMatch(/fail +Gate of .*not in force.*\n +Fix: .*Pipelines must succeed/i);
    expect(output).toMatch(/warn +Gate of .*protected branches develop\n +Fix: .*Allowed to merge/);
    expect(output).toMatch(/warn +Gate of .*fork.*!1\n +Fix: .*Run pipeline/);
    expect(output).toMatch(/no pipeline events.*\n +Fix: Run riffle setup gitlab/);

    sim.switches.pipelinesMustSucceed = true;
    repository.setRole("riffle", "maintainer");
    repository.change(1).close();
    await riffle("setup gitlab");
    const mended = (await riffle("doctor")).output;
    expect(mended).toMatch(/ok +Gate of/);
    expect(mended).not.toContain("not in force");
  });

  test("a stage gets SST secrets on standard input, and is deployed before the hook is made", async () => {
    const { sim, repository, riffle, url, folder } = await gitlabScene();
    const queues = ["REVIEW_QUEUE", "PUBLISH_QUEUE", "REVIEW_DEAD_LETTER", "PUBLISH_DEAD_LETTER"];
    const published = {
      ...Object.fromEntries(queues.map((queue) => [`RIFFLE_${queue}_URL`, "http://127.0.0.1:1/queue"])),
      RIFFLE_URL: url,
      RIFFLE_BUCKET: "bucket",
      GITLAB_URL: sim.url,
    };
    const key = Buffer.alloc(64).toString("base64");
    const Parameters = [{ Value: JSON.stringify({ version: 1, bucket: "bucket", key }) }];
    const aws = await listen(async ({ method }) =>
      method === "GET" ? new Response(sealSettings(published, key)) : Response.json({ Parameters }),
    );
    vi.stubEnv("AWS_ENDPOINT_URL", aws.origin);
    mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
    writeFileSync(join(folder, "sst.config.ts"), "");
    writeFileSync(join(folder, "node_modules/.bin/sst"), '#!/bin/sh\necho "$* <$(cat)" >> calls\n', {
      mode: 0o755,
    });
    const home = process.cwd();
    process.chdir(folder);
    onTestFinished(() => Promise.all([process.chdir(home), aws.close()]));

    let calls = [];
    sim.faults.onRequest(({ method }) => {
      if (method === "POST") calls = readFileSync("calls", "utf8").trim().split("\n");
    });
    await riffle(
      `setup gitlab --stage pilot --project ${repository.ref.path} --token-stdin`,
      sim.env.GITLAB_TOKEN,
    );
    expect(calls).toContain(`secret set GITLAB_TOKEN --stage pilot <${sim.env.GITLAB_TOKEN}`);
    expect(calls.at(-1)).toBe("deploy --stage pilot <");
  });
});

test.each([
  ["github", "GITHUB_API_URL", "--repo", "--api-url"],
  ["gitlab", "GITLAB_URL", "--project", "--gitlab-url"],
])("set-up and doctor reach %s through a gateway, whose key goes nowhere else", async (forge, ...names) => {
  const [address, scope, flag] = names;
  const { sim, repository, riffle, restart, url } = await scene(forge, { auth: "token", selfHosted: true });
  const keys = new Set();
  const { origin } = new URL(sim.url);
  const gateway = await listen(async (request) => {
    keys.add(request.headers.get("x-key"));
    return sim.fetch(new Request(request.url.replace(gateway.origin, origin), request));
  });
  onTestFinished(gateway.close);
  vi.stubEnv(address, sim.url.replace(origin, gateway.origin));
  vi.stubEnv(`${forge.toUpperCase()}_CUSTOM_HEADERS`, "X-Key: key");
  vi.stubEnv(`${forge.toUpperCase()}_ADMIN_TOKEN`, sim.issueToken({ by: "maintainer" }));
  const connect = `setup ${forge} --url ${url} ${scope} ${repository.ref.path} --token-stdin`;
  const token = sim.env[`${forge.toUpperCase()}_TOKEN`];
  await expect(riffle(`${connect} ${flag} ${sim.url}`, token)).rejects.toThrow(/_CUSTOM_HEADERS belongs to/);
  await riffle(connect, token);
  await restart();
  expect([(await riffle("doctor")).code, [...keys]]).toEqual([0, ["key"]]);
});

test("doctor fails when a server has no forge, and only warns where there is no server", async () => {
  const { riffle } = await scene("gitlab");
  expect(await riffle("doctor")).toMatchObject({
    code: 0,
    output: expect.stringContaining("none is connected"),
  });
  expect(await riffle("doctor --url http://127.0.0.1:1")).toMatchObject({
    code: 1,
    output: expect.stringContaining("none is connected"),
  });
});

test.each(["github", "gitlab"])("setup and doctor check the central policy on %s", async (forge) => {
  const { sim, riffle, url, saved, connect } = await (forge === "gitlab" ? gitlabScene() : scene(forge));
  const command = `${connect ?? `setup github --url ${url} --org acme`} --policy-repository`;
  await expect(riffle(`${command} https://example.com/a/b`)).rejects.toThrow("such as acme/policy");
  const { output } = await riffle(`${command} acme/policy`, sim.env.GITLAB_TOKEN);
  expect(saved().RIFFLE_POLICY_REPOSITORY).toBe(`${forge}:acme/policy`);
  expect(output).toMatch(/fail +Central policy.*\n.*let Riffle read it/);

  const policy = sim.createRepository({ path: "acme/policy", files: { ".riffle.yaml": "locked: [gate]" } });
  const checked = async () => (await riffle("doctor")).output.match(/^.*Central policy.*$/gm);
  expect(await checked()).toEqual([`ok    Central policy on ${forge}: 1 valid file`]);
  policy.push({ ".riffle.yaml": "lock: [gate]" });
  expect(await checked()).toEqual([expect.stringMatching(/^warn .*Did you mean locked/)]);
  policy.push({ ".riffle.yaml": "locked: [gate.failsOn]" });
  policy.protect(policy.defaultBranch, false);
  expect(await checked()).toEqual([
    expect.stringMatching(/^fail.*central:.riffle.yaml:1.*Did you mean gate.failOn/),
    expect.stringMatching(/^warn.*is not protected/),
  ]);
});

test.each(["github", "gitlab"])("doctor checks related repositories on %s", async (forge) => {
  const { sim, riffle, url, connect } = await (forge === "gitlab" ? gitlabScene() : scene(forge));
  const command = connect ?? `setup github --url ${url} --org acme`;
  await riffle(`${command} --policy-repository acme/policy`, sim.env.GITLAB_TOKEN);
  const files = { ".riffle.yaml": "related: [acme/policy, acme/typo]" };
  sim.createRepository({ path: "acme/policy", files });
  const checked = async () => (await riffle("doctor")).output.match(/^.*Related repositor.*$/gm);
  expect(await checked()).toEqual([
    expect.stringMatching(/^ok.*acme\/policy: private/),
    expect.stringMatching(/^warn.*acme\/typo/),
  ]);
  vi.stubEnv("RIFFLE_RELATED_REPOSITORIES", "acme/api acme/web");
  expect(await checked()).toContainEqual(expect.stringMatching(/^fail.*RIFFLE_RELATED_REPOSITORIES/));
  vi.stubEnv("RIFFLE_RELATED_REPOSITORIES", undefined);
});
