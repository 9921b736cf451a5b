import { paginateGetParametersByPath, SSMClient } from "@aws-sdk/client-ssm";
import { PermanentError } from "@riffle/engine/errors";
import { AWS_TIME_LIMITS, awsCall } from "@riffle/runtime/aws-call";
import type { Environment } from "@riffle/runtime/settings/parse";

/** A deployment publishes each of its settings as the SSM parameter `/riffle/<stage>/<NAME>`. */
export async function readStageSettings(stage: string): Promise<Environment> {
  const path = `/riffle/${stage}`;
  const client = new SSMClient(AWS_TIME_LIMITS);
  const settings: Record<string, string | undefined> = {};
  await awsCall(`Could not read ${path} from SSM (check AWS_PROFILE and AWS_REGION)`, async () => {
    for await (const page of paginateGetParametersByPath({ client }, { Path: path, WithDecryption: true })) {
      for (const { Name, Value } of page.Parameters ?? [])
        if (Name) settings[Name.slice(path.length + 1)] = Value;
    }
  });
  const region = await client.config.region();
  if (Object.keys(settings).length === 0) {
    throw new PermanentError(
      `No stage "${stage}" is deployed in ${region}. Check --stage, AWS_PROFILE and AWS_REGION.`,
    );
  }
  return { AWS_REGION: region, ...settings };
}
