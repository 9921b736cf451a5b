import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MINUTE } from "@riffle/runtime/clock";
import { sqsQueue } from "@riffle/runtime/queue/sqs";
import { memorySlot } from "@riffle/runtime/records/memory";
import { listPending, markPending } from "@riffle/runtime/records/pending";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { SWEEP_SLOT } from "@riffle/runtime/records/sweep";
import { s3Store } from "@riffle/runtime/store/s3";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { openDeployment } from "../../cli/deployment.ts";
import { BAD_LOOP, CLEAN, LOOP, MENDED } from "../scenarios/shop.ts";
import { startModelServer } from "../simulators/model.ts";
import { startSimulator } from "../simulators/start.ts";
import { summaryOf, threadsOf } from "../support/posted.ts";
import { riffle } from "../support/riffle-command.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import { ALL_OPTIONS } from "./all-options.ts";
import { isAllowed } from "./iam.ts";
import { startFunction } from "./lambda-runtime.ts";
import { ACCOUNT, REGION } from "./mock-provider.ts";
import { startMoto } from "./moto.ts";
import { startPrivateHost } from "./private-host.ts";
import { type RunningStack, runStack } from "./running-stack.ts";
import { FUNCTIONS, synthesize } from "./synthesize.ts";

const folder = mkdtempSync(join(tmpdir(), "riffle-lambda-"));
const moto = await startMoto();
const model = await startModelServer(({ text }) => scriptedAnswer(text, [LOOP]));
const privateModel = await startPrivateHost(folder, model.origin);
vi.stubEnv("AWS_ENDPOINT_URL", moto.endpoint);
afterAll(async () => {
  privateModel.stop();
  await Promise.all([moto.stop(), model.close()]);
  rmSync(folder, { recursive: true });
});

const DEPLOYMENTS = {
  github: ({ env: { GITHUB_API_URL, ...secrets } }) => ({
    settings: { environment: { GITHUB_API_URL, OPENAI_BASE_URL: model.url, RIFFLE_MODEL: "scripted" } },
    secrets: { ...secrets, OPENAI_API_KEY: "a-key-for-tests" },
  }),
  gitlab: ({ env: { GITLAB_URL, ...secrets }, riffle, issueToken }) => ({
    settings: {
      ...ALL_OPTIONS,
      privateCa: privateModel.certificate,
      environment: {
        GITLAB_URL,
        RIFFLE_PROVIDER: "bedrock",
        RIFFLE_MODEL: "us.anthropic.scripted",
        RIFFLE_BEDROCK_URL: privateModel.origin,
      },
    },
    secrets: {
      ...secrets,
      GITLAB_ACCOUNT_ID: `${riffle.id}`,
      GITLAB_READ_TOKEN: issueToken({ readOnly: true }),
    },
  }),
};

describe.each([
  ["github", "default settings"],
  ["gitlab", "every option, a read-only token and Bedrock behind a private authority"],
])("a deployment for %s alone, with %s", (name) => {
  let [forge, repository, secrets, store] = [];
  let aws: RunningStack;
  let earlier = 0;

  beforeAll(async () => {
    forge = await startSimulator(name, { now: () => Date.now() - earlier });
    const deployment = DEPLOYMENTS[name](forge);
    secrets = deployment.secrets;
    aws = await runStack(await synthesize(folder, { stage: name, ...deployment }), moto);
    store = s3Store(aws.stack.get("StoreBucket").bucket);
    repository = forge.createRepository({
      files: {
        ...CLEAN,
        "shop/tax.py": "def rate():\n    return 2\n\n\ndef floor():\n    return 1\n",
        "shop/bill.py": "from shop.tax import rate\n\nprint(rate())\n",
      },
    });
  });
  afterEach(() => expect(aws.gate.refused()).toEqual([]));
  afterAll(() => Promise.all([aws?.stop(), forge?.close()]));

  /** Works the queues through failed attempts until each holds only this many dead letters. */
  async function drain(dead: number) {
    const { queues } = await openDeployment(name);
    const isDrained = async () => {
      await aws.settle(forge);
      for (const queue of Object.values(queues)) expect(await queue.depth()).toEqual({ pending: 0, dead });
    };
    await vi.waitFor(isDrained, { timeout: 120_000, interval: 500 });
  }

  it("goes from a webhook to a resolved comment", async () => {
    const change = repository.open({ files: BAD_LOOP });
    await aws.settle(forge);
    expect(threadsOf(change)).toMatchObject([{ path: "src/cart.js", line: 3, resolved: false }]);
    change.push(MENDED);
    await aws.settle(forge);
    expect(threadsOf(change)).toMatchObject([{ resolved: true }]);
    expect(summaryOf(change)).toMatch(/fixed/i);
    expect(aws.functions.Review.output().includes('"Namespace":"Riffle"')).toBe(name === "github");
  });

  it("refuses a webhook without its signature", async () => {
    const request = new Request(`http://127.0.0.1/webhooks/${name}`, { method: "POST", body: "{}" });
    expect((await aws.ingest(request)).status).toBe(401);
  });

  it("answers a command and remembers a dismissal", async () => {
    const change = repository.open({ files: { "src/other.js": BAD_LOOP["src/cart.js"] } });
    await aws.settle(forge);
    change.reply(threadsOf(change)[0], "/riffle dismiss the list ends in a sentinel");
    await aws.settle(forge);
    expect(threadsOf(change)).toMatchObject([{ resolved: true }]);
    expect((await readRecord(store, memorySlot(repository.ref))).entries).toHaveLength(1);
  });

  it("parses with the grammars of the zip, and cannot without them", async () => {
    const change = repository.open({ files: { "shop/tax.py": "def floor():\n    return 1\n" } });
    await aws.settle(forge);
    expect(threadsOf(change)).toMatchObject([{ body: expect.stringContaining("shop/bill.py") }]);

    const whole = aws.functions.Review;
    const bare = await startFunction(aws.stack, "Review", aws.gate.endpoint);
    onTestFinished(bare.stop);
    rmSync(join(bare.task, "assets/grammars"), { recursive: true });
    aws.functions.Review = bare;
    const second = repository.open({ files: { "shop/tax.py": "def floor():\n    return 0\n" } });
    const failure = await aws.settle(forge).catch((error) => error.message);
    aws.functions.Review = whole;
    expect(failure).toContain(`Cannot read ${join(bare.task, "assets/grammars")}`);
    await drain(0);
    expect(threadsOf(second)).toHaveLength(1);
  });

  it("sweeps up a change whose webhook was lost", async () => {
    await aws.sweep();
    // An hour passes for the sweep, in which a change is opened and a finished review leaves its mark.
    const before = Date.now() - 60 * MINUTE;
    await updateRecord(store, SWEEP_SLOT, (record) => ({ ...record, since: before, triedAt: before }));
    await markPending(store, { repository: repository.ref, number: 99 }, before);
    earlier = 10 * MINUTE;
    const change = repository.open({ files: { "src/lost.js": BAD_LOOP["src/cart.js"] } });
    earlier = 0;
    forge.webhooks.take();

    await aws.sweep();
    await aws.settle(forge);
    expect(threadsOf(change)).toMatchObject([{ path: "src/lost.js" }]);
    expect((await listPending(store)).changes.map((pending) => pending.change.number)).not.toContain(99);
  });

  it("is found by its stage, and purged with all its old versions", async () => {
    expect((await openDeployment(name)).environment).toMatchObject(secrets);
    const versions = async () => {
      const { Versions = [], DeleteMarkers = [] } = await moto.s3.listObjectVersions({
        Bucket: aws.stack.get("StoreBucket").bucket,
      });
      return [...Versions, ...DeleteMarkers].filter(({ Key }) =>
        Key.includes(`/${name}/${repository.ref.id}/`),
      );
    };
    expect((await versions()).some(({ IsLatest }) => !IsLatest)).toBe(true);
    await riffle("purge", repository.ref.path, "--stage", name);
    expect(await versions()).toEqual([]);
  });

  it("makes dead letters of jobs that cannot be done", async () => {
    for (const queue of ["Review", "Publish"]) {
      await sqsQueue(aws.stack.get(`${queue}JobsQueue`).url).send({
        body: "{}",
        group: "a",
        deduplicationId: "a",
      });
    }
    await drain(1);
  });

  it("has used every S3 and SQS action that it grants, and logged no secret", () => {
    for (const role of FUNCTIONS) {
      const granted = aws.stack
        .statements(role)
        .flatMap(({ Action }) => Action.filter((action) => /^(s3|sqs):/.test(action)));
      const used = aws.gate.calls.filter((call) => call.role === role).map(({ action }) => action);
      expect(
        granted.filter((action) => !used.includes(action)),
        role,
      ).toEqual([]);
      const log = aws.functions[role].output();
      expect(
        Object.keys(secrets).filter((key) => !key.endsWith("_ID") && log.includes(secrets[key])),
      ).toEqual([]);
    }
  });

  it("keeps every role from the operator's secrets", async () => {
    const { bucket, key } = aws.stack.get("SealedSettings");
    const parameter = `arn:aws:ssm:${REGION}:${ACCOUNT}:parameter${aws.stack.get("SettingsAccess").name}`;
    for (const role of FUNCTIONS) {
      for (const access of [
        { action: "s3:GetObject", resource: `arn:aws:s3:::${bucket}/${key}` },
        { action: "s3:PutObject", resource: `arn:aws:s3:::${bucket}/${key}` },
        { action: "ssm:GetParameters", resource: parameter },
      ]) {
        expect(await isAllowed(aws.stack, role, access)).toBe(false);
      }
    }
  });

  it.runIf(name === "gitlab")(
    "signs Bedrock's calls as review, which may call that model and no other",
    async () => {
      const { path, headers } = model.calls.at(-1)!;
      expect(headers.authorization).toContain("Credential=Review/");
      const action = path.endsWith("-stream")
        ? "bedrock:InvokeModelWithResponseStream"
        : "bedrock:InvokeModel";
      const profile = (id: string) => `arn:aws:bedrock:${REGION}:${ACCOUNT}:inference-profile/${id}`;
      const called = profile(decodeURIComponent(path.split("/")[2]!));
      const behind = "arn:aws:bedrock:us-west-2::foundation-model/anthropic.scripted";
      const may = (resource: string, context?) =>
        isAllowed(aws.stack, "Review", { action, resource, context });
      expect([await may(called), await may(behind, { "bedrock:InferenceProfileArn": called })]).toEqual([
        true,
        true,
      ]);
      expect([await may(profile("us.anthropic.other")), await may(behind)]).toEqual([false, false]);
    },
  );

  it("fails when a role lacks a statement", async () => {
    const [inline] = aws.stack.get("IngestRole").inlinePolicies;
    inline.policy = inline.policy.replace("sqs:SendMessage", "sqs:GetQueueUrl");
    repository.open({ files: BAD_LOOP });
    await expect(aws.settle(forge)).rejects.toThrow("503");
    expect(aws.gate.refused()).toContainEqual(
      expect.objectContaining({ role: "Ingest", action: "sqs:SendMessage" }),
    );
    aws.gate.calls.length = 0;
  });
});
