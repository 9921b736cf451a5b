import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { SECRET_NAMES as ALL_SECRETS } from "@riffle/runtime/settings/catalog";
import { openSettings } from "@riffle/runtime/settings/sealed";
import { afterAll, describe, expect, it } from "vitest";
import { ALL_OPTIONS } from "./all-options.ts";
import { FUNCTIONS, SECRET_MARK, type Stack, synthesize } from "./synthesize.ts";

const folder = mkdtempSync(join(tmpdir(), "riffle-infra-"));
afterAll(() => rmSync(folder, { recursive: true }));

const SECRET_NAMES = ALL_SECRETS.filter((name) => !name.endsWith("_ADMIN_TOKEN"));
const privateCa = join(folder, "ca.pem");
writeFileSync(privateCa, `${rootCertificates[0]}\nanything else, such as a key\n`);
const secrets = {
  ...Object.fromEntries(
    SECRET_NAMES.map((name) => [name, `${name.endsWith("_HEADERS") ? "x-a: " : ""}value-of-${name}`]),
  ),
  GITHUB_APP_ID: "1",
  GITLAB_ACCOUNT_ID: "2",
};
const environment = {
  ...ALL_OPTIONS.environment,
  HTTP_PROXY: "http://127.0.0.1:1",
  NO_PROXY: ".amazonaws.com",
};
const [plain, full] = await Promise.all([
  synthesize(folder),
  synthesize(folder, { stage: "team", settings: { ...ALL_OPTIONS, environment, privateCa }, secrets }),
]);

/** Each allowed action of these services, with its resources under their short names. */
function grants(stack: Stack, name: string, services: RegExp): Record<string, string> {
  const short = (arn: string) =>
    /-(\w+)Queue-/.exec(arn)?.[1] ?? arn.replace(stack.get("StoreBucket").arn, "bucket");
  const allowed = {};
  for (const { Effect, Action, Resource } of stack.statements(name)) {
    for (const action of Action.filter((each) => Effect === "Allow" && services.test(each))) {
      allowed[action] = [allowed[action] ?? [], Resource.map(short)].flat().join(" ");
    }
  }
  return allowed;
}
const below = (...areas: string[]) => areas.map((area) => `bucket/${area}/*`).join(" ");
const consumes = (queue: string) =>
  Object.fromEntries(
    ["ReceiveMessage", "DeleteMessage", "ChangeMessageVisibility", "GetQueueAttributes"].map((action) => [
      `sqs:${action}`,
      queue,
    ]),
  );
const linkedSecrets = (stack: Stack, name: string) =>
  stack.links[name].filter((link) => SECRET_NAMES.includes(link)).sort();
const lifecycle = (stack: Stack) =>
  Object.fromEntries(
    stack
      .get("StoreLifecycle")
      .rules.map(({ status, filter, expiration, noncurrentVersionExpiration }) => [
        filter.prefix,
        status === "Enabled" && [expiration.days ?? "never", noncurrentVersionExpiration.noncurrentDays],
      ]),
  );

describe.each([
  ["default settings and no secret", plain],
  ["every option and secret", full],
])("with %s", (_name, stack) => {
  it("runs four functions on Node 24 and arm64, with no capacity reserved", () => {
    expect(stack.all("Function")).toHaveLength(4);
    for (const each of stack.all("Function")) {
      expect(each).toMatchObject({ runtime: "nodejs24.x", architectures: ["arm64"] });
      expect(each).not.toHaveProperty("reservedConcurrentExecutions");
      expect(JSON.stringify(each.environment.variables).length).toBeLessThan(1096);
    }
    expect(FUNCTIONS.map((name) => stack.get(`${name}Function`).timeout)).toEqual([10, 900, 900, 240]);
    expect(stack.get("SweepTimerSchedule")).toMatchObject({
      scheduleExpression: "rate(5 minutes)",
      state: "ENABLED",
    });
  });

  it("creates no kind of resource that bills for being there, CloudWatch's aside", () => {
    const services = ["cloudwatch", "iam", "index", "lambda", "s3", "scheduler", "sns", "sqs", "ssm"];
    expect(stack.resources.filter(({ service }) => !services.includes(service))).toEqual([]);
    expect(stack.all("ProvisionedConcurrencyConfig")).toEqual([]);
  });

  it("opens only ingest to the world, through its URL and without CORS", () => {
    const ingest = stack.get("IngestFunction").name;
    expect(stack.all("FunctionUrl")).toMatchObject([{ functionName: ingest, authorizationType: "NONE" }]);
    expect(stack.all("Permission").sort((a, b) => a.action.localeCompare(b.action))).toMatchObject([
      { function: ingest, action: "lambda:InvokeFunction", invokedViaFunctionUrl: true },
      { function: ingest, action: "lambda:InvokeFunctionUrl" },
    ]);
    expect(stack.text).not.toMatch(/"cors|BucketCors/);
  });

  it("gives each role exactly its part of the bucket and the queues", () => {
    const everything = below("cache", "artifacts", "budgets", "state", "memory", "pending", "repositories");
    expect(FUNCTIONS.map((name) => grants(stack, name, /^(s3|sqs|ssm|iam|lambda):/))).toEqual([
      { "sqs:SendMessage": "ReviewJobs" },
      {
        ...consumes("ReviewJobs"),
        "sqs:SendMessage": "ReviewJobs PublishJobs",
        "s3:ListBucket": "bucket",
        "s3:GetObject": everything,
        "s3:PutObject": everything,
      },
      {
        ...consumes("PublishJobs"),
        "s3:ListBucket": "bucket",
        "s3:GetObject": below("artifacts", "state"),
        "s3:PutObject": below("state"),
      },
      {
        "sqs:SendMessage": "ReviewJobs PublishJobs",
        "s3:ListBucket": "bucket",
        "s3:GetObject": below("state", "repositories"),
        "s3:PutObject": below("state", "pending"),
        "s3:DeleteObject": below("pending"),
      },
    ]);
  });

  it("has no wildcard action, no managed policy and no trust but in one service", () => {
    for (const name of [...FUNCTIONS, "SweepTimer"]) {
      const { assumeRolePolicy, managedPolicyArns = [] } = stack.get(`${name}Role`);
      const Service = name === "SweepTimer" ? "scheduler.amazonaws.com" : "lambda.amazonaws.com";
      const trust = typeof assumeRolePolicy === "string" ? JSON.parse(assumeRolePolicy) : assumeRolePolicy;
      expect(trust.Statement.map(({ Principal }) => Principal)).toEqual([{ Service }]);
      expect(managedPolicyArns).toEqual([]);
      for (const { Action, Resource } of stack.statements(name)) {
        expect(Action.join()).not.toContain("*");
        if (!Action.every((action) => action.startsWith("ec2:"))) expect(Resource).not.toContain("*");
      }
    }
    expect(stack.all("Role")).toHaveLength(5);
  });

  it.each(FUNCTIONS)("lets %s write to its own log group alone", (name) => {
    const group = stack.get(`${name}Logs`);
    expect(stack.get(`${name}Function`).loggingConfig.logGroup).toBe(group.name);
    expect(Object.values(grants(stack, name, /^logs:/))).toEqual([`${group.arn}:*`, `${group.arn}:*`]);
  });

  it.each(["Review", "Publish"])(
    "gives a %s job five attempts, one job at a time, and then keeps it",
    (name) => {
      const [jobs, dead, worker] = ["JobsQueue", "DeadLettersQueue", "Function"].map((part) =>
        stack.get(name + part),
      );
      expect(JSON.parse(jobs.redrivePolicy)).toEqual({ deadLetterTargetArn: dead.arn, maxReceiveCount: 5 });
      expect(jobs.visibilityTimeoutSeconds).toBeGreaterThan(worker.timeout);
      for (const queue of [jobs, dead])
        expect(queue).toMatchObject({ fifoQueue: true, messageRetentionSeconds: 1_209_600 });
      expect(
        stack.all("EventSourceMapping").filter(({ eventSourceArn }) => eventSourceArn === jobs.arn),
      ).toMatchObject([
        { functionName: worker.arn, batchSize: 1, functionResponseTypes: ["ReportBatchItemFailures"] },
      ]);
      expect(stack.get(`${name.toLowerCase()}-dead-letters`)).toMatchObject({
        threshold: 0,
        dimensions: { QueueName: dead.name },
      });
      expect(stack.get(`${name.toLowerCase()}-queue-age`).dimensions).toEqual({ QueueName: jobs.name });
    },
  );

  it("keeps the bucket private, versioned and behind TLS", () => {
    expect(stack.get("StorePublicAccessBlock")).toMatchObject({
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    });
    expect(stack.get("StoreVersioning").versioningConfiguration.status).toBe("Enabled");
    expect(JSON.parse(stack.get("StorePolicy").policy).Statement).toMatchObject([
      { Effect: "Deny", Principal: "*", Condition: { Bool: { "aws:SecureTransport": ["false"] } } },
    ]);
  });
});

describe("by default", () => {
  it("expires cache and artifacts with their old versions, and never state or memory", () => {
    expect(lifecycle(plain)).toEqual({
      "cache/": [30, 1],
      "artifacts/": [90, 1],
      "budgets/": [90, 1],
      "state/": ["never", 90],
      "memory/": ["never", 90],
      "repositories/": ["never", 90],
      "pending/": ["never", 1],
      "operator/": ["never", 1],
    });
  });

  it("keeps production's bucket on removal, with all that protects it", () => {
    const parts = ["Bucket", "Versioning", "PublicAccessBlock", "Policy", "Encryption", "Lifecycle"];
    const kept = plain.resources.map(({ id }) => id).filter((id) => plain.retained.includes(id));
    expect(kept.sort()).toEqual(parts.map((part) => `Store${part}`).sort());
    expect(plain.get("StoreBucket").forceDestroy).toBe(false);
  });

  it("encrypts with AWS's keys, grants no other service, and fits a quota of 10", () => {
    expect(plain.get("StoreEncryption").rules[0].applyServerSideEncryptionByDefault).toEqual({
      sseAlgorithm: "AES256",
    });
    for (const queue of plain.all("Queue")) expect(queue.sqsManagedSseEnabled).toBe(true);
    for (const name of FUNCTIONS) expect(grants(plain, name, /^(?!s3:|sqs:|logs:)/)).toEqual({});
    const caps = plain.all("EventSourceMapping").map(({ scalingConfig }) => scalingConfig.maximumConcurrency);
    expect(caps.sort()).toEqual([2, 5]);
  });

  it("gives review the writing GitLab token, there being no other", () => {
    expect(linkedSecrets(plain, "Review")).toContain("GITLAB_TOKEN");
  });

  it("has six alarms, no topic, and a dashboard within the free 50 metrics", () => {
    const { widgets } = JSON.parse(plain.get("Dashboard").dashboardBody);
    const metrics = widgets.flatMap(({ properties }) => properties.metrics ?? []);
    expect(metrics).toContainEqual(["Riffle", "InputTokens", "service", "review", "stage", "production"]);
    expect(metrics.length).toBeLessThanOrEqual(50);
    expect(widgets[0].properties.alarms.sort()).toEqual(
      plain
        .all("MetricAlarm")
        .map(({ arn }) => arn)
        .sort(),
    );
    expect([plain.all("MetricAlarm").length, plain.all("Topic").length]).toEqual([6, 0]);
  });

  it("builds an ingest bundle of under 550 KB", () => {
    const sizes = readdirSync(plain.code("Ingest")).map(
      (file) => statSync(join(plain.code("Ingest"), file)).size,
    );
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(550_000);
  });
});

describe("with every option", () => {
  it("links each secret only where it is used", () => {
    const forges = ["GITHUB_CUSTOM_HEADERS", "GITHUB_PRIVATE_KEY", "GITHUB_TOKEN", "GITLAB_CUSTOM_HEADERS"];
    const proxies = ["HTTPS_PROXY", "HTTP_PROXY"];
    const models = [
      "ANTHROPIC_API_KEY",
      "AWS_BEARER_TOKEN_BEDROCK",
      "OPENAI_API_KEY",
      "RIFFLE_EMBEDDING_API_KEY",
      ...SECRET_NAMES.filter((name) => name.endsWith("_HEADERS") && !forges.includes(name)),
    ];
    expect(FUNCTIONS.map((name) => linkedSecrets(full, name))).toEqual([
      SECRET_NAMES.filter((name) => name.includes("WEBHOOK")),
      [...forges, "GITLAB_READ_TOKEN", ...models, ...proxies].sort(),
      [...forges, "GITLAB_TOKEN", ...proxies],
      [...forges, "GITLAB_READ_TOKEN", ...proxies],
    ]);
    expect(new Set(FUNCTIONS.flatMap((name) => linkedSecrets(full, name)))).toEqual(new Set(SECRET_NAMES));
  });

  it("puts no secret in any resource, and the key to them only in SSM", () => {
    expect(full.text).not.toContain("value-of-");
    const { type, value } = full.get("SettingsAccess");
    const { key } = JSON.parse(value);
    expect(type).toBe("SecureString");
    const holders = full.resources.filter(({ state }) => JSON.stringify(state).includes(key));
    expect(holders.map(({ id }) => id).sort()).toEqual(["SettingsAccess", "SettingsKey"]);
    expect(
      JSON.parse(full.text).resources.find(({ id }) => id === "SettingsAccess").state.value,
    ).toHaveProperty(SECRET_MARK);
    expect(openSettings(full.get("SealedSettings").content, key)).toMatchObject(secrets);
  });

  it("uses the team's key, boundary, network and authority", () => {
    const { kmsKey, permissionsBoundary } = ALL_OPTIONS;
    const keys = [
      full.get("StoreEncryption").rules[0].applyServerSideEncryptionByDefault.kmsMasterKeyId,
      full.get("SettingsAccess").keyId,
      ...full.all("Queue").map(({ kmsMasterKeyId }) => kmsMasterKeyId),
      ...full.all("LogGroup").map(({ kmsKeyId }) => kmsKeyId),
      ...full.all("Function").map(({ kmsKeyArn }) => kmsKeyArn),
    ];
    expect(keys).toEqual(Array(14).fill(kmsKey));
    for (const role of full.all("Role")) expect(role.permissionsBoundary).toBe(permissionsBoundary);
    expect(full.get("IngestFunction")).not.toHaveProperty("vpcConfig");
    expect(grants(full, "Ingest", /^ec2:/)).toEqual({});
    for (const name of FUNCTIONS.slice(1)) {
      expect(full.get(`${name}Function`).vpcConfig).toEqual({
        subnetIds: ["subnet-1", "subnet-2"],
        securityGroupIds: ["sg-1"],
      });
      expect(grants(full, name, /^ec2:/)).toHaveProperty("ec2:CreateNetworkInterface");
      expect(full.variables(name).NODE_EXTRA_CA_CERTS).toBe("/var/task/private-ca.pem");
      expect(readFileSync(join(full.code(name), "private-ca.pem"), "utf8")).toMatch(
        /^-+BEGIN CERTIFICATE[^-]*-+[^-]+-+END CERTIFICATE-+\n$/,
      );
    }
  });

  it("tells only review of the model, and lets only review call Bedrock", () => {
    expect(FUNCTIONS.filter((name) => full.variables(name).RIFFLE_MODEL)).toEqual(["Review"]);
    expect(FUNCTIONS.filter((name) => grants(full, name, /^bedrock/)["bedrock:InvokeModel"])).toEqual([
      "Review",
    ]);
  });

  it("lets review stream from any vendor's model on the runtime, by its own or a cross-Region id", () => {
    const resources = grants(full, "Review", /^bedrock/)["bedrock:InvokeModelWithResponseStream"];
    expect(resources).toContain(":inference-profile/global.amazon.nova ");
    expect(resources).toContain("::foundation-model/meta.llama ");
  });

  it("gives the proxy to the functions in the VPC", () => {
    const proxied = FUNCTIONS.filter(
      (name) => full.variables(name).HTTP_PROXY && full.variables(name).NO_PROXY,
    );
    expect(proxied).toEqual(["Review", "Publish", "Sweep"]);
  });

  it("applies the periods, sizes and monitoring", () => {
    expect(lifecycle(full)).toMatchObject({
      "cache/": [7, 1],
      "artifacts/": [14, 1],
      "memory/": ["never", 365],
    });
    expect(full.all("LogGroup").map(({ retentionInDays }) => retentionInDays)).toEqual([90, 90, 90, 90]);
    expect(
      full.all("EventSourceMapping").map(({ scalingConfig }) => scalingConfig.maximumConcurrency),
    ).toContain(20);
    expect(full.get("ReviewFunction").memorySize).toBe(3008);
    expect([full.retained, full.all("Dashboard"), full.get("StoreBucket").forceDestroy]).toEqual([
      [],
      [],
      true,
    ]);
    expect(full.app.providers.aws).toEqual({
      region: "us-east-1",
      defaultTags: { tags: { team: "platform" } },
    });
    expect(full.get("AlarmsEmail")).toMatchObject({
      endpoint: "oncall@example.com",
      topic: full.get("Alarms").arn,
    });
    for (const { alarmActions } of full.all("MetricAlarm"))
      expect(alarmActions).toEqual([full.get("Alarms").arn]);
    expect(full.get("review-queue-age").threshold).toBe(600);
  });
});

it.each([
  [
    "a secret among the settings",
    { environment: { OPENAI_API_KEY: "key" } },
    /infra\/settings\.ts[\s\S]*OPENAI_API_KEY/,
  ],
  ["a model without its key", { environment: { RIFFLE_MODEL: "any" } }, /OPENAI_API_KEY: is required/],
  ["a folder as the central policy", { environment: { RIFFLE_POLICY_REPOSITORY: "./a" } }, "has no folders"],
  ["an authority that is no certificate", { privateCa: "package.json" }, /privateCa.*no PEM certificate/],
  [
    "a proxy's password among the variables",
    { environment: { HTTPS_PROXY: "http://a:b@127.0.0.1:1" } },
    "sst secret set",
  ],
])("refuses %s", async (_name, settings, message) => {
  await expect(synthesize(folder, { settings })).rejects.toThrow(message);
});
