// The operator's settings: the only file that a deployment asks you to edit. Run `npm run deploy` after a change.
// Put no secret here. `riffle setup` stores the forges', and `npx sst secret set` a model's key.
import type { OperatorSettings } from "./settings-schema.ts";

export function operatorSettings(stage: string): OperatorSettings {
  return {
    /** Without one, the region of your AWS profile. Another region later is another deployment. */
    // region: "eu-west-1",

    /** Any setting of docs/settings.md that is no secret. Without RIFFLE_MODEL only the model-free checks run. */
    environment: {
      // RIFFLE_MODEL: "your-model",
      // RIFFLE_PROVIDER: "bedrock", // also lets the review function call the models that are named here
      // RIFFLE_POLICY_REPOSITORY: "acme/policy", // one policy for every repository
      // GITHUB_API_URL: "https://github.example.com/api/v3",
      // GITLAB_URL: "https://gitlab.example.com",
    },

    /** Jobs at once, from 2 to 1,000. These fit, with ingest and the sweep, into a new account's quota of 10. */
    concurrency: { review: 5, publish: 2 },

    /** Of the review function, in MB. It pays for this while it waits for the model. */
    reviewMemory: 1280,

    retentionDays: {
      /** The index, source code and finished model answers. */
      cache: 30,
      /** Stored reviews and daily budgets. */
      artifacts: 90,
      /** Replaced versions of state and memory. The present version never expires. */
      versions: 90,
      /** One of CloudWatch's periods, such as 7, 14, 30, 90 or 365. */
      logs: 30,
    },

    /** Whether the bucket outlives `npm run remove`. Deploy a change of this before you remove. */
    keepData: stage.startsWith("prod"),

    monitoring: {
      /** Gets the alarms, once its owner has confirmed the subscription. */
      // email: "oncall@example.com",
      /** The alarm goes off when a queue's oldest job is this old. */
      queueAgeMinutes: 30,
      dashboard: true,
      /** Riffle's own metrics, which CloudWatch bills. The alarms need none of them. */
      metrics: true,
    },

    /** For a forge or model on a private network. The subnets must also reach S3 and SQS. */
    // vpc: { subnets: ["subnet-0123456789abcdef0"], securityGroups: ["sg-0123456789abcdef0"] },

    /** A PEM file of further certificate authorities to trust, relative to the project's root. */
    // privateCa: "infra/private-ca.pem",

    /** Your own key for the bucket, queues, logs, parameters and the functions' environments. */
    // kmsKey: "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab",

    /** Set on every role. */
    // permissionsBoundary: "arn:aws:iam::111122223333:policy/boundary",

    /** Set on every resource, beside SST's `sst:app` and `sst:stage`. */
    tags: {},
  };
}
