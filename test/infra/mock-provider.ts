import { randomBytes } from "node:crypto";

export const ACCOUNT = "123456789012";
export const REGION = "us-east-1";

const arn = (service: string, resource: string) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

/** What AWS would add to a new resource. */
export function outputsOf(type: string, id: string, inputs) {
  const name = inputs.name ?? id;
  const outputs = {
    Bucket: () => ({ arn: `arn:aws:s3:::${inputs.bucket}` }),
    Queue: () => ({ arn: arn("sqs", name), url: `http://127.0.0.1/${ACCOUNT}/${name}` }),
    Function: () => ({ arn: arn("lambda", `function:${name}`) }),
    FunctionUrl: () => ({ functionUrl: "http://127.0.0.1:1/" }),
    Role: () => ({ arn: `arn:aws:iam::${ACCOUNT}:role/${name}` }),
    LogGroup: () => ({ arn: arn("logs", `log-group:${name}`) }),
    MetricAlarm: () => ({ arn: arn("cloudwatch", `alarm:${name}`) }),
    Topic: () => ({ arn: arn("sns", name) }),
    RandomBytes: () => ({ base64: randomBytes(inputs.length).toString("base64") }),
  };
  return outputs[type.split(":").at(-1)!]?.();
}

function conditionsJson(conditions) {
  const byTest = {};
  for (const { test, variable, values } of conditions) byTest[test] = { ...byTest[test], [variable]: values };
  return byTest;
}

function policyJson(statements = []): string {
  const byType = (principals) =>
    Object.fromEntries(principals.map(({ type, identifiers }) => [type, identifiers]));
  const Statement = statements.map(({ effect = "Allow", actions, resources, principals, conditions }) => ({
    Effect: effect,
    Action: actions,
    Resource: resources,
    Principal: principals && (principals[0].type === "*" ? "*" : byType(principals)),
    Condition: conditions && conditionsJson(conditions),
  }));
  return JSON.stringify({ Version: "2012-10-17", Statement });
}

/** The provider's functions. */
export function lookUp(name: string, inputs) {
  if (name === "getPolicyDocument") return { ...inputs, json: policyJson(inputs.statements) };
  if (name === "getRegion") return { region: REGION };
  if (name === "getPartition") return { partition: "aws" };
  if (name === "getCallerIdentity") return { accountId: ACCOUNT };
  throw new Error(`The mock provider has no function ${name}.`);
}
