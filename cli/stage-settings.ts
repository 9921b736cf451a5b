import { GetParametersCommand, SSMClient } from "@aws-sdk/client-ssm";
import { PermanentError } from "@riffle/engine/errors";
import { decodeText } from "@riffle/engine/text/lines";
import { awsConnection } from "@riffle/network/aws";
import { awsCall } from "@riffle/runtime/aws-call";
import type { Environment } from "@riffle/runtime/settings/parse";
import { openSettings, SEALED_SETTINGS, StageAccess, stageParameter } from "@riffle/runtime/settings/sealed";
import { s3Store } from "@riffle/runtime/store/s3";
import { parseVersioned } from "@riffle/runtime/versioned";

/** A stage's settings and secrets, as of its last deployment. */
export async function readStageSettings(stage: string): Promise<Environment> {
  const name = stageParameter(stage);
  const client = new SSMClient(awsConnection());
  const { Parameters } = await awsCall(
    `Could not read ${name} from SSM (check AWS_PROFILE and AWS_REGION)`,
    () => client.send(new GetParametersCommand({ Names: [name], WithDecryption: true })),
  );
  const region = await client.config.region();
  const access = Parameters?.[0]?.Value;
  if (!access) {
    throw new PermanentError(
      `No stage "${stage}" is deployed in ${region}. Check --stage, AWS_PROFILE and AWS_REGION.`,
    );
  }
  const { bucket, key } = parseVersioned(StageAccess, access, `The SSM parameter ${name}`);
  const sealed = await s3Store(bucket).get(SEALED_SETTINGS);
  if (!sealed) {
    throw new PermanentError(
      `The bucket ${bucket} has no ${SEALED_SETTINGS}. Run npx sst refresh --stage ${stage}, and deploy again.`,
    );
  }
  return { AWS_REGION: region, ...openSettings(decodeText(sealed.bytes), key) };
}
