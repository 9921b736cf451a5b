import { SECRET_NAMES } from "@riffle/runtime/settings/secrets";

/** No secrets, but `riffle setup` stores them in the same way. */
const CONNECTIONS = [
  "GITHUB_APP_ID",
  "GITHUB_REPOSITORIES",
  "GITHUB_FORMER_ACCOUNT_IDS",
  "GITLAB_ACCOUNT_ID",
  "GITLAB_PROJECTS",
  "GITLAB_GROUPS",
  "GITLAB_FORMER_ACCOUNT_IDS",
] as const;

type Name = (typeof SECRET_NAMES)[number] | (typeof CONNECTIONS)[number];

const WEBHOOKS: Name[] = [
  "GITHUB_WEBHOOK_SECRET",
  "GITHUB_WEBHOOK_SECRET_PREVIOUS",
  "GITLAB_WEBHOOK_SECRET",
  "GITLAB_WEBHOOK_SECRET_PREVIOUS",
];
const MODELS: Name[] = [
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "AWS_BEARER_TOKEN_BEDROCK",
  "RIFFLE_EMBEDDING_API_KEY",
];
const FORGES: Name[] = [...CONNECTIONS, "GITHUB_PRIVATE_KEY", "GITHUB_TOKEN"];

export type Secrets = ReturnType<typeof createSecrets>;

/** Each is empty until it is set, so a stage deploys with either forge, or none. */
export function createSecrets() {
  const secrets = new Map([...SECRET_NAMES, ...CONNECTIONS].map((name) => [name, new sst.Secret(name, "")]));
  const pick = (...names: Name[]) => names.flatMap((name) => secrets.get(name) ?? []);
  const values = $output(Object.fromEntries([...secrets].map(([name, { value }]) => [name, value])));
  const readerToken = $util.unsecret(
    values.apply((set): Name => (set.GITLAB_READ_TOKEN ? "GITLAB_READ_TOKEN" : "GITLAB_TOKEN")),
  );
  return {
    values,
    links: {
      ingest: pick(...WEBHOOKS, "GITLAB_ACCOUNT_ID"),
      review: readerToken.apply((token) => pick(...FORGES, token, ...MODELS)),
      publish: pick(...FORGES, "GITLAB_TOKEN"),
      sweep: readerToken.apply((token) => pick(...FORGES, token)),
    },
  };
}
