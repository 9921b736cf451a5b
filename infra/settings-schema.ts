import { SETTINGS } from "@riffle/runtime/settings/catalog";
import { Resources } from "@riffle/runtime/settings/resources";
import { PROXY } from "@riffle/runtime/settings/table";
import * as z from "zod";

/** What a function reads, and neither SST's secrets nor the deployment supplies. A proxy may be either. */
const VARIABLES = SETTINGS.filter(
  ({ name, readers, stored }) =>
    readers.length > 0 && (!stored || name in PROXY) && !(name in Resources.shape),
).map(({ name }) => name);

/** Lambda allows 4,096 bytes, and the deployment adds its own. */
const MAX_ENVIRONMENT_BYTES = 3000;

const LOG_PERIODS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
] as const;

const Days = z.int().positive();
const Concurrency = z.int().min(2).max(1000);

const Variables = z
  .partialRecord(z.enum(VARIABLES), z.union([z.string(), z.number(), z.boolean()]).transform(String))
  .refine(
    ({ HTTPS_PROXY, HTTP_PROXY }) => !`${HTTPS_PROXY} ${HTTP_PROXY}`.includes("@"),
    "a proxy's URL with a password is a secret: store it with `npx sst secret set`",
  )
  .refine(
    (variables) => Buffer.byteLength(JSON.stringify(variables)) <= MAX_ENVIRONMENT_BYTES,
    `Lambda leaves room for ${MAX_ENVIRONMENT_BYTES} bytes: move RIFFLE_DEFAULT_CONFIG into a RIFFLE_POLICY_REPOSITORY`,
  );

/** settings.ts says what each one means. */
export const Settings = z.strictObject({
  region: z
    .string()
    .regex(/^[a-z]+(-[a-z]+)+-\d+$/, "expected a region such as eu-west-1")
    .optional(),
  environment: Variables,
  concurrency: z.strictObject({ review: Concurrency, publish: Concurrency }),
  reviewMemory: z.int().min(512).max(10_240),
  retentionDays: z.strictObject({
    cache: Days,
    artifacts: Days,
    versions: Days,
    logs: z.literal(LOG_PERIODS),
  }),
  keepData: z.boolean(),
  monitoring: z.strictObject({
    email: z.email().optional(),
    queueAgeMinutes: z.int().positive(),
    dashboard: z.boolean(),
    metrics: z.boolean(),
  }),
  vpc: z
    .strictObject({
      subnets: z.array(z.string().startsWith("subnet-")).min(1),
      securityGroups: z.array(z.string().startsWith("sg-")).min(1),
    })
    .optional(),
  privateCa: z.string().min(1).optional(),
  kmsKey: z
    .string()
    .regex(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, "expected a key's ARN, since IAM takes no alias")
    .optional(),
  permissionsBoundary: z
    .string()
    .regex(/^arn:[\w-]+:iam::\w+:policy\/\S+$/, "expected a policy's ARN")
    .optional(),
  tags: z.record(z.string(), z.string()),
});

export type OperatorSettings = z.input<typeof Settings>;
export type Settings = z.output<typeof Settings>;
