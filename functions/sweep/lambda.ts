import { messageOf } from "@riffle/engine/errors";
import { createForges } from "@riffle/platforms/forges";
import { timeLimit } from "@riffle/runtime/jobs/time-limit";
import { awsServices, lambdaContext } from "@riffle/runtime/lambda/context";
import { forgeSettings, tokenForges } from "@riffle/runtime/settings/forges";
import type { Context } from "aws-lambda";
import { createSweep } from "./handler.ts";

const { environment, log } = lambdaContext("sweep");
const sweep = createSweep({
  ...awsServices(environment),
  forges: createForges(forgeSettings(environment)),
  tokenForges: tokenForges(environment),
  log,
});

export async function handler(
  _event: unknown,
  context: Pick<Context, "getRemainingTimeInMillis">,
): Promise<void> {
  const { controller, clear } = timeLimit(context.getRemainingTimeInMillis());
  try {
    await sweep(controller.signal);
  } catch (error) {
    log.error("sweep failed", { error: messageOf(error) });
    log.measure({ Failures: 1 });
    // The alarm counts this. Lambda prints it unmasked, so it says nothing more.
    throw new Error("The sweep failed.");
  } finally {
    clear();
  }
}
