import { randomBytes } from "node:crypto";
import { PermanentError } from "@riffle/engine/errors";
import type { Connection } from "@riffle/platforms/admin/forge-admin";
import { secretSetting } from "@riffle/platforms/delivery";
import { FORGES } from "@riffle/platforms/descriptors";
import type { ForgeName } from "@riffle/platforms/event";
import { commandFor, restartAdvice } from "./advice.ts";
import { diagnoseReceiver, inspectionOf } from "./receiver.ts";
import type { Target } from "./target.ts";

export interface RotationOptions {
  rotateSecret?: boolean;
  dropPreviousSecret?: boolean;
}

function newSecret(forge: ForgeName, replaced = ""): string {
  return FORGES[forge].webhook.secretLike?.(replaced) ?? randomBytes(32).toString("hex");
}

/** The forge gets a new secret only after Riffle accepts it, and Riffle forgets the old one only after that. */
export async function connect(
  target: Target,
  forge: ForgeName,
  { settings, setHooks }: Connection,
  options: RotationOptions,
) {
  const name = secretSetting(forge);
  const previousName = `${name}_PREVIOUS`;
  const { setup, hookUrl } = inspectionOf(forge, target.stage, target.url);
  const current = target.environment[name] || undefined;
  if (options.rotateSecret && target.environment[previousName]) {
    throw new PermanentError(`A rotation is under way. End it first with ${setup} --drop-previous-secret.`);
  }
  const secret = options.rotateSecret || !current ? newSecret(forge, current) : current;
  await target.save({
    ...settings,
    ...(options.rotateSecret ? { [previousName]: current } : {}),
    [name]: secret,
  });
  await target.apply();

  const hook = { url: hookUrl, secret };
  const restart = restartAdvice(target.stage);
  const receiver = await diagnoseReceiver(forge, hook, restart);
  if (receiver.state !== "ok" && target.environment[previousName]) {
    console.log(
      `${receiver.detail}, so the hooks keep the secret that they have.\n${restart} Then run ${setup}.`,
    );
    if (options.dropPreviousSecret)
      throw new PermanentError("The previous secret is still in use, and was kept.");
    return;
  }

  await setHooks(hook);
  if (options.dropPreviousSecret) {
    await target.save({ [previousName]: undefined });
    await target.apply();
  } else if (target.environment[previousName]) {
    console.log(`The previous secret is still accepted. To end that, run ${setup} --drop-previous-secret.`);
  }
  const doctor = commandFor("doctor", target.stage);
  console.log(
    target.stage && receiver.state === "ok"
      ? `Check it all with ${doctor}.`
      : `${restart} Then run ${doctor}.`,
  );
}
