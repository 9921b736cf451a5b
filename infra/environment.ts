import { proxySettings } from "@riffle/network/proxy";
import type { FunctionName } from "@riffle/platforms/settings";
import { namesFor, SETTINGS } from "@riffle/runtime/settings/catalog";
import { forgeSettings, webhookSettings } from "@riffle/runtime/settings/forges";
import { modelSettings } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import type { Resources } from "@riffle/runtime/settings/resources";
import { ReviewSettings } from "@riffle/runtime/settings/table";
import { CA_FILE } from "./bundles.ts";
import type { Settings } from "./settings-schema.ts";

export type Addresses = Partial<Record<keyof typeof Resources.shape, $util.Output<string>>>;
export type Secrets = ReturnType<typeof createSecrets>;

/** Each is empty until it is set, so a stage deploys with either forge, or none. */
export function createSecrets() {
  const stored = SETTINGS.filter(({ stored, readers }) => stored && readers.length > 0);
  const all = new Map(stored.map(({ name }) => [name, new sst.Secret(name, "")]));
  return { all, values: $output(Object.fromEntries([...all].map(([name, { value }]) => [name, value]))) };
}

const pick = <T>(values: Readonly<Record<string, T>>, names: string[]) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value && names.includes(name)));

/** A function's variables and linked secrets. They resolve only if the function could start with them. */
export function functionSettings(
  reader: FunctionName,
  { environment, monitoring, privateCa }: Settings,
  secrets: Secrets,
  addresses: Addresses,
) {
  const checked = $output({ values: secrets.values, region: aws.getRegionOutput().region }).apply(
    ({ values, region }) => check({ ...environment, ...pick(values, Object.keys(values)) }, region),
  );
  return {
    environment: {
      ...pick({ ...environment, ...addresses }, namesFor(reader, environment)),
      RIFFLE_STAGE: checked.apply(() => $app.stage),
      POWERTOOLS_METRICS_DISABLED: String(!monitoring.metrics),
      ...(privateCa && reader !== "ingest" ? { NODE_EXTRA_CA_CERTS: `/var/task/${CA_FILE}` } : {}),
    },
    link: $util
      .unsecret(secrets.values.apply((values) => namesFor(reader, values)))
      .apply((names) => names.flatMap((name) => secrets.all.get(name) ?? [])),
  };
}

/** A mistake stops the deployment, with the setting's name, while the running functions stay as they are. */
function check(values: Environment, AWS_REGION: string): void {
  const ofReview = { ...pick(values, namesFor("review", values)), AWS_REGION };
  const central = parseSettings(ReviewSettings, ofReview).RIFFLE_POLICY_REPOSITORY;
  if (central && "folder" in central)
    throw new Error(
      "RIFFLE_POLICY_REPOSITORY: a function has no folders. Name a repository, such as acme/policy.",
    );
  modelSettings(ofReview);
  proxySettings(ofReview);
  forgeSettings(ofReview);
  forgeSettings(values);
  webhookSettings(values);
}
