import { MODEL_SECRETS, SECRET_NAMES, WEBHOOK_SECRETS } from "@riffle/runtime/settings/secrets";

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
      ingest: pick(...WEBHOOK_SECRETS, "GITLAB_ACCOUNT_ID"),
      review: readerToken.apply((token) => pick(...FORGES, token, ...MODEL_SECRETS)),
      publish: pick(...FORGES, "GITLAB_TOKEN"),
      sweep: readerToken.apply((token) => pick(...FORGES, token)),
    },
  };
}
