import { createRequire } from "node:module";
import { ACCOUNT } from "./mock-provider.ts";
import type { Stack } from "./synthesize.ts";
import { toolPath } from "./tools.ts";

const { runSimulation } = createRequire(toolPath("iam/"))("@cloud-copilot/iam-simulate");

/** What KMS gives a new key: it leaves the decision to the roles' own policies. */
const DEFAULT_KEY_POLICY = {
  Version: "2012-10-17",
  Statement: [
    { Effect: "Allow", Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: "kms:*", Resource: "*" },
  ],
};

export interface Access {
  action: string;
  resource: string;
  context?: Record<string, string>;
}

/** Whether IAM would let the function's role do this. A policy or request that is malformed throws. */
export async function isAllowed(stack: Stack, name: string, { action, resource, context = {} }: Access) {
  const policy = { Version: "2012-10-17", Statement: stack.statements(name) };
  const result = await runSimulation(
    {
      request: {
        principal: stack.get(`${name}Role`).arn,
        action,
        resource: { resource, accountId: ACCOUNT },
        contextVariables: context,
      },
      identityPolicies: [{ name: "inline", policy }],
      resourcePolicy: action.startsWith("kms:") ? DEFAULT_KEY_POLICY : undefined,
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  if (result.resultType === "error")
    throw new Error(`${action} on ${resource}: ${JSON.stringify(result.errors)}`);
  return result.overallResult === "Allowed";
}
