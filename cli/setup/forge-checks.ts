import { attempt, type Diagnosis, fail, warn } from "@riffle/platforms/admin/diagnosis";
import { secretSetting } from "@riffle/platforms/delivery";
import { FORGES } from "@riffle/platforms/descriptors";
import { ForgeName } from "@riffle/platforms/event";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import type { Deployment } from "../deployment.ts";
import { restartAdvice } from "./advice.ts";
import { findGated } from "./gated.ts";
import { diagnoseReceiver, inspectionOf } from "./receiver.ts";

export function diagnoseForges(deployment: Deployment): Promise<Diagnosis[]> {
  const { stage, url, environment } = deployment;
  const inspect = (forge: ForgeName) => inspectionOf(forge, stage, url);
  const connect = `Run ${ForgeName.options.map((forge) => inspect(forge).setup).join(" or ")}.`;

  async function diagnoseWebhook(forge: ForgeName): Promise<Diagnosis[]> {
    const { hookUrl, setup } = inspect(forge);
    const name = secretSetting(forge);
    const secret = environment[name];
    if (!secret) return [fail(name, "not set, so every webhook is refused", `Run ${setup}.`)];
    if (!hookUrl)
      return [
        fail(`Webhook URL for ${forge}`, "RIFFLE_URL is not set", `Give --url, or run ${setup} --url <url>.`),
      ];
    const leftover = warn(`${name}_PREVIOUS`, "still accepted", `Run ${setup} --drop-previous-secret.`);
    const receiver = await diagnoseReceiver(forge, { url: hookUrl, secret }, restartAdvice(stage));
    return environment[`${name}_PREVIOUS`] ? [receiver, leftover] : [receiver];
  }

  return attempt("Forge settings", connect, async () => {
    const settings = forgeSettings(environment);
    const checks = ForgeName.options.flatMap((forge) => {
      const configured = settings[forge];
      if (!configured) return [];
      const own = FORGES[forge]
        .loadAdmin()
        .then(({ diagnose }) => diagnose(configured, inspect(forge), () => findGated(deployment, forge)));
      return [diagnoseWebhook(forge), own];
    });
    // Without a stage or a URL this may be a laptop, where local reviews need no forge.
    if (checks.length === 0) return [(stage || url ? fail : warn)("Forge", "none is connected", connect)];
    return (await Promise.all(checks)).flat();
  });
}
