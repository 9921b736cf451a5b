import { join } from "node:path";
import type { FunctionName } from "@riffle/platforms/settings";
import { SECOND } from "@riffle/runtime/clock";
import { JOB_TIME_LIMIT_MS } from "@riffle/runtime/queue/queue";
import { bedrockPermissions } from "./bedrock.ts";
import { buildBundles } from "./bundles.ts";
import { type Addresses, functionSettings, type Secrets } from "./environment.ts";
import { jobPermissions, keyPermissions, logPermissions, networkPermissions } from "./permissions.ts";
import type { Queues } from "./queues.ts";
import type { Settings } from "./settings-schema.ts";
import { MEMORY_MB } from "./sizes.ts";

export type Functions = Record<FunctionName, sst.aws.Function>;

export const logGroupName = (name: string) => `/riffle/${$app.stage}/${name}`;

export function createFunctions(
  settings: Settings,
  secrets: Secrets,
  bucket: sst.aws.Bucket,
  queues: Queues,
  addresses: Addresses,
): Functions {
  const { kmsKey, retentionDays, reviewMemory } = settings;
  const bundles = buildBundles(settings);
  const permissions = jobPermissions(bucket, queues);

  function create(name: FunctionName, args: Partial<sst.aws.FunctionArgs>): sst.aws.Function {
    const title = name.replace(/^./, (letter) => letter.toUpperCase());
    // Ingest calls only SQS, and it is the one function that strangers can reach.
    const vpc = name === "ingest" ? undefined : settings.vpc;
    const logs = new aws.cloudwatch.LogGroup(`${title}Logs`, {
      name: logGroupName(name),
      retentionInDays: retentionDays.logs,
      kmsKeyId: kmsKey,
    });
    return new sst.aws.Function(title, {
      bundle: join(bundles, name),
      handler: "lambda.handler",
      runtime: "nodejs24.x",
      architecture: "arm64",
      memory: `${name === "review" ? reviewMemory : MEMORY_MB[name]} MB`,
      // Under `sst dev`, SST would give the role all of its asset bucket and run the code on a laptop.
      dev: false,
      ...functionSettings(name, settings, secrets, addresses),
      logging: { logGroup: logs.name },
      vpc: vpc && { privateSubnets: vpc.subnets, securityGroups: vpc.securityGroups },
      permissions: [
        ...permissions[name],
        ...logPermissions(logs),
        ...keyPermissions(settings),
        ...(vpc ? networkPermissions() : []),
        ...(name === "review" ? bedrockPermissions(settings.environment) : []),
      ],
      transform: {
        // SST's own role trusts the whole account, and may write to each of its log groups.
        role: {
          assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "lambda.amazonaws.com" }),
          managedPolicyArns: [],
        },
        function: { kmsKeyArn: kmsKey },
      },
      ...args,
    });
  }

  const timeout = `${JOB_TIME_LIMIT_MS / SECOND} seconds` as const;
  return {
    // Both forges give up on a delivery after 10 seconds.
    ingest: create("ingest", { timeout: "10 seconds", url: { cors: false } }),
    review: create("review", { timeout }),
    publish: create("publish", { timeout }),
    // It ends before the next one starts, which is also its retry.
    sweep: create("sweep", { timeout: "4 minutes", retries: 0 }),
  };
}

export function scheduleSweep(sweep: sst.aws.Function): void {
  const trust = {
    Effect: "Allow",
    Action: "sts:AssumeRole",
    Principal: { Service: "scheduler.amazonaws.com" },
    Condition: { StringEquals: { "aws:SourceAccount": aws.getCallerIdentityOutput().accountId } },
  };
  new sst.aws.CronV2("SweepTimer", {
    function: sweep.arn,
    schedule: "rate(5 minutes)",
    transform: { role: { assumeRolePolicy: $jsonStringify({ Version: "2012-10-17", Statement: [trust] }) } },
  });
}
