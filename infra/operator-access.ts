import { SEALED_SETTINGS, sealSettings, stageParameter } from "@riffle/runtime/settings/sealed";
import type { Addresses, Secrets } from "./environment.ts";
import type { Settings } from "./settings-schema.ts";

/** Lets `riffle <command> --stage` find the deployment. Reading a secret takes both SSM and the bucket. */
export async function publishSettings(
  { environment, kmsKey }: Settings,
  secrets: Secrets,
  resources: Required<Omit<Addresses, "RIFFLE_STAGE">>,
): Promise<void> {
  // SST first loads this file before it has installed Pulumi's packages.
  const { RandomBytes } = await import("@pulumi/random");
  const bucket = resources.RIFFLE_BUCKET;
  const key = $util.secret(new RandomBytes("SettingsKey", { length: 64 }).base64);
  new aws.s3.BucketObjectv2("SealedSettings", {
    bucket,
    key: SEALED_SETTINGS,
    contentType: "application/json",
    // On the first deployment this may be written before the bucket has its default key.
    kmsKeyId: kmsKey,
    content: $output({ values: secrets.values, resources, key }).apply((known) =>
      sealSettings({ ...environment, ...known.values, ...known.resources }, known.key),
    ),
  });
  new aws.ssm.Parameter("SettingsAccess", {
    name: stageParameter($app.stage),
    type: "SecureString",
    keyId: kmsKey,
    value: $jsonStringify({ version: 1, bucket, key }),
  });
}
