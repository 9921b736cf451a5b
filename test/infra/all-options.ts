import { ACCOUNT, REGION } from "./mock-provider.ts";

/** Every operator setting away from its default, but for `privateCa`, which needs a file. */
export const ALL_OPTIONS = {
  region: REGION,
  environment: {
    RIFFLE_PROVIDER: "bedrock",
    RIFFLE_MODEL: "us.anthropic.scripted",
    RIFFLE_ALLOWED_MODELS: "global.amazon.nova, meta.llama",
    RIFFLE_DAILY_TOKENS: 2_000_000,
    GITHUB_API_URL: "http://127.0.0.1:1/api/v3",
    GITLAB_URL: "http://127.0.0.1:1/gitlab",
  },
  concurrency: { review: 20, publish: 3 },
  reviewMemory: 3008,
  retentionDays: { cache: 7, artifacts: 14, versions: 365, logs: 90 },
  keepData: false,
  monitoring: { email: "oncall@example.com", queueAgeMinutes: 10, dashboard: false, metrics: false },
  vpc: { subnets: ["subnet-1", "subnet-2"], securityGroups: ["sg-1"] },
  kmsKey: `arn:aws:kms:${REGION}:${ACCOUNT}:key/team`,
  permissionsBoundary: `arn:aws:iam::${ACCOUNT}:policy/boundary`,
  tags: { team: "platform" },
};
