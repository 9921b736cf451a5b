import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { proxySettings } from "@riffle/network/proxy";
import { createForges } from "@riffle/platforms/forges";
import { sqsQueue } from "@riffle/runtime/queue/sqs";
import { secretValues } from "@riffle/runtime/settings/catalog";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { modelSettings } from "@riffle/runtime/settings/models";
import { s3Store } from "@riffle/runtime/store/s3";
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { listen } from "../simulators/listen.ts";
import { startProxy } from "../simulators/proxy.ts";
import { startSimulator } from "../simulators/start.ts";
import { onBothForges } from "../support/both-forges.ts";
import { scratchFolder } from "../support/git-folder.ts";
import { startLocalAws } from "../support/local-aws.ts";
import { bedrock, models, request, sent, server } from "../support/model-trial.ts";
import { summaryOf, threadsOf } from "../support/posted.ts";
import { startWorld } from "../support/world.ts";
import { BAD_LOOP, CLEAN, LOOP } from "./shop.ts";

describe("behind a proxy", async () => {
  const proxy = await startProxy();
  afterAll(proxy.close);
  beforeEach(() => {
    proxy.seen.length = 0;
    for (const name of ["http_proxy", "https_proxy", "no_proxy", "HTTPS_PROXY", "NO_PROXY"])
      vi.stubEnv(name, "");
    vi.stubEnv("HTTP_PROXY", proxy.url);
  });

  it.each(["github", "gitlab"] as const)("%s is reached through it", async (forge) => {
    const sim = await startSimulator(forge);
    onTestFinished(sim.close);
    const { ref } = sim.createRepository({ files: CLEAN });
    await createForges(forgeSettings(sim.env)).find(forge, ref.path);
    expect(sim.requests.length).toBeGreaterThan(0);
    expect(proxy.seen).toHaveLength(sim.requests.length);
  });

  it.each([{}, { provider: "anthropic" }, bedrock, { ...bedrock, name: "amazon.nova" }])(
    "a model is reached through it: %j",
    async (settings) => {
      expect((await models(settings).main.ask(request)).text).toBe("{}");
      expect(proxy.seen).toEqual([`POST ${server.origin}${sent().path}`]);
    },
  );

  it("calls go side by side", async () => {
    const { script } = server;
    onTestFinished(() => void Object.assign(server, { script }));
    server.script = () => vi.waitUntil(() => server.calls.length === 3 && "{}", { timeout: 30_000 });
    await Promise.all([1, 2, 3].map(() => models().main.ask(request)));
    expect(proxy.seen).toHaveLength(3);
  });

  it("S3 and SQS are reached through it", async () => {
    const aws = await startLocalAws();
    onTestFinished(aws.close);
    const [bucket, { url }] = [await aws.createBucket(), await aws.createQueue()];
    vi.stubEnv("AWS_ENDPOINT_URL", aws.endpoint);
    const store = s3Store(bucket);
    await store.put("key", Buffer.from("value"));
    expect(Buffer.from((await store.get("key"))!.bytes).toString()).toBe("value");
    expect(await store.get("absent")).toBeUndefined();
    await sqsQueue(url).send({ body: "{}", group: "g", deduplicationId: "d" });
    expect(proxy.seen.map((line) => line.split(" ")[0])).toEqual(["PUT", "GET", "GET", "POST"]);
  });

  it.each(["amazon.nova", "qwen.coder"])("the role for %s on Bedrock is assumed through it", async (name) => {
    const credentials =
      "<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>x</SecretAccessKey><SessionToken>x</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>";
    const sts = await listen(
      async () =>
        new Response(`<R><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></R>`),
    );
    onTestFinished(sts.close);
    const file = join(scratchFolder(), "config");
    writeFileSync(
      file,
      "[profile own]\naws_access_key_id=test\naws_secret_access_key=test\n[profile role]\nrole_arn=arn:aws:iam::123456789012:role/r\nsource_profile=own\n",
    );
    const files = { AWS_CONFIG_FILE: file, AWS_SHARED_CREDENTIALS_FILE: `${file}.absent` };
    const profile = { AWS_PROFILE: "role", AWS_ACCESS_KEY_ID: "", AWS_ENDPOINT_URL: sts.origin };
    for (const [key, value] of Object.entries({ ...files, ...profile })) vi.stubEnv(key, value);
    await models({ ...bedrock, name }).main.ask(request);
    expect(sent().headers.authorization).toContain("Credential=assumed/");
    expect(proxy.seen[0]).toBe(`POST ${sts.origin}/`);
  });

  it("NO_PROXY exempts a host", async () => {
    vi.stubEnv("NO_PROXY", "example.test, 127.0.0.1");
    await models().main.ask(request);
    expect([proxy.seen, server.calls.length]).toEqual([[], 1]);
  });

  it.each(["http", "https"])("over %s, a refused password is told and not shown", async (scheme) => {
    vi.stubEnv("HTTP_PROXY", "");
    vi.stubEnv(`${scheme}_proxy`, `riffle:wrong-password@${proxy.host}`);
    const error = await models({ baseUrl: server.url.replace("http", scheme) })
      .main.ask(request)
      .catch((thrown) => thrown);
    expect(error.message).toMatch(/proxy.*407/i);
    expect([error.message.includes("wrong-password"), server.calls]).toEqual([false, []]);
  });

  it("a URL that cannot be read stops a call, names the setting and shows no password", async () => {
    vi.stubEnv("HTTPS_PROXY", "http://riffle:pass#word@127.0.0.1:1");
    const error = await models()
      .main.ask(request)
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PermanentError);
    expect(error.message).toMatch(/^Fix HTTPS_PROXY(?!.*pass#)/);
  });

  it("this machine is exempt from a proxy on another", () => {
    expect(proxySettings({ HTTP_PROXY: "proxy.test:3128" })?.noProxy).toContain("localhost,127.0.0.1");
    expect(proxySettings({ HTTP_PROXY: "proxy.test:3128", NO_PROXY: "a.test,*" })).toBeUndefined();
  });
});

describe("a gateway's headers", () => {
  const settingsWith = (OPENAI_CUSTOM_HEADERS: string) => ({ ...server.env, OPENAI_CUSTOM_HEADERS });

  it("are read a line each, and are secrets, as is a proxy's password", () => {
    const environment = settingsWith("\ufeffX-Team: a:b\r\n\r\nAuthorization:  Token of-the-gateway \r\n");
    expect(modelSettings(environment)?.headers).toEqual({
      "x-team": "a:b",
      authorization: "Token of-the-gateway",
    });
    expect(secretValues({ ...environment, HTTPS_PROXY: "http://me:of-the-proxy@host:1" })).toEqual(
      expect.arrayContaining(["of-the-gateway", "of-the-proxy"]),
    );
  });

  it.each(["hunter2", "X-Key: hünter2", '{"X-Key": "hunter2"}', "Host: hunter2"])("cannot be %j", (text) => {
    expect(() => modelSettings(settingsWith(text))).toThrow(/OPENAI_CUSTOM_HEADERS(?!.*nter2)/);
  });
});

onBothForges(
  "a base URL with a query",
  { base: CLEAN, defects: [LOOP], simulator: { selfHosted: true } },
  (world) => {
    it("keeps it on every request, and out of every link", async () => {
      const name = world.forge === "github" ? "GITHUB_API_URL" : "GITLAB_URL";
      world.restart({ [name]: `${world.sim.env[name]}/?route=a/` });
      const files = Array.from({ length: 110 }, (_, n) => [`lib/m${n}.js`, `export const m${n} = ${n};\n`]);
      const change = await world.review({ ...Object.fromEntries(files), ...BAD_LOOP });
      expect(threadsOf(change)).toHaveLength(1);
      expect(new Set(world.fetched.map((url) => new URL(url).searchParams.getAll("route").join()))).toEqual(
        new Set(["a/"]),
      );
      expect(summaryOf(change)).not.toContain("route=");
    });
  },
);

describe.each(["github", "gitlab"] as const)("a gateway before %s", (forge) => {
  const setting = `${forge.toUpperCase()}_CUSTOM_HEADERS`;
  const KEY = "key-of-the-gateway";

  async function behindGateway(key: string) {
    const world = await startWorld(forge, { base: CLEAN, defects: [LOOP], simulator: { selfHosted: true } });
    onTestFinished(world.close);
    const { fetch } = world.sim;
    const refused = [];
    world.sim.fetch = async (input, init) => {
      const sent = new Headers(init.headers).get("x-key");
      if (sent === KEY) return fetch(input, init);
      refused.push(input);
      return Response.json({ message: `unknown key ${sent}` }, { status: 403 });
    };
    world.restart({ [setting]: `X-Key: ${key}` });
    return { world, refused };
  }

  it("gets its headers with every request of a review", async () => {
    const { world, refused } = await behindGateway(KEY);
    expect([threadsOf(await world.review(BAD_LOOP)).length, refused]).toEqual([1, []]);
  });

  it("has its key masked when it quotes it", async () => {
    const { sim } = (await behindGateway("a-wrong-gateway-key")).world;
    const settings = forgeSettings({ ...sim.env, [setting]: "X-Key: a-wrong-gateway-key" });
    await expect(createForges({ ...settings, fetch: sim.fetch }).find(forge, "a/b")).rejects.toThrow(
      "unknown key [masked]",
    );
    expect(() => forgeSettings({ ...sim.env, [setting]: "Authorization: x" })).toThrow(setting);
  });
});
