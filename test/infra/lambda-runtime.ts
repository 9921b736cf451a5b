import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { REGION } from "./mock-provider.ts";
import type { Stack } from "./synthesize.ts";
import { freePort, startTool, toolPath } from "./tools.ts";

/** One function's zip under AWS's emulator and runtime client, with the deployed environment and nothing else. */
export async function startFunction(stack: Stack, name: string, awsEndpoint: string) {
  const { handler, timeout, memorySize } = stack.get(`${name}Function`);
  const task = mkdtempSync(join(dirname(stack.zip(name)), "task-"));
  execFileSync(toolPath("lambda/bin/unzip"), ["-q", stack.zip(name), "-d", task]);
  const variables = Object.entries<string>(stack.variables(name));
  const env = {
    ...Object.fromEntries(variables.map(([key, value]) => [key, value.replace(/^\/var\/task/, task)])),
    LAMBDA_TASK_ROOT: task,
    AWS_LAMBDA_FUNCTION_TIMEOUT: `${timeout}`,
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: `${memorySize}`,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: name,
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_SESSION_TOKEN: "test",
    AWS_ENDPOINT_URL: awsEndpoint,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const [port, runtimePort] = await Promise.all([freePort(), freePort()]);
  // Without both addresses, the emulator listens on every interface.
  const args = [
    ...["--runtime-interface-emulator-address", `127.0.0.1:${port}`],
    ...["--runtime-api-address", `127.0.0.1:${runtimePort}`],
    ...[toolPath("node24/bin/node"), "--no-experimental-require-module", "--no-experimental-detect-module"],
    ...[toolPath("runtime-client/node_modules/aws-lambda-ric/index.mjs"), handler],
  ];
  const emulator = await startTool("lambda/bin/aws-lambda-rie", args, port, { cwd: task, env });

  async function invoke(event: object) {
    const url = `http://127.0.0.1:${port}/2015-03-31/functions/function/invocations`;
    const text = await (await fetch(url, { method: "POST", body: JSON.stringify(event) })).text();
    if (/^$|^Task timed out|"errorType"/.test(text))
      throw new Error(`${name} failed: ${text}\n${emulator.output()}`);
    return JSON.parse(text);
  }
  return { ...emulator, task, invoke };
}
