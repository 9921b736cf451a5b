import { attempt, type Diagnosis, fail, warn } from "@riffle/platforms/admin/diagnosis";
import { diagnoseGitHub } from "@riffle/platforms/admin/github-diagnosis";
import { diagnoseGitLab } from "@riffle/platforms/admin/gitlab-diagnosis";
import { diagnoseReceiver, webhookUrl } from "@riffle/platforms/admin/receiver";
import { secretSetting } from "@riffle/platforms/delivery";
import type { ForgeName } from "@riffle/platforms/event";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import type { Deployment } from "../deployment.ts";
import { commandFor, restartAdvice } from "./advice.ts";

export function diagnoseForges(deployment: Deployment): Promise<Diagnosis[]> {
  const { stage, url, environment } = deployment;
  const setupOf = (forge: string) => commandFor(`setup ${forge}`, stage);
  const connect = `Run ${setupOf("github")} or ${setupOf("gitlab")}.`;

  const inspect = (forge: ForgeName) => ({
    hookUrl: url && webhookUrl(url, forge),
    setup: setupOf(forge),
    adminToken: process.env[`${forge.toUpperCase()}_ADMIN_TOKEN`],
  });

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
    const { github, gitlab } = forgeSettings(environment);
    // Without a stage or a URL this may be a laptop, where local reviews need no forge.
    if (!github && !gitlab) return [(stage || url ? fail : warn)("Forge", "none is connected", connect)];
    const found = await Promise.all([
      ...(github ? [diagnoseWebhook("github"), diagnoseGitHub(github, inspect("github"))] : []),
      ...(gitlab
        ? [
            diagnoseWebhook("gitlab"),
            attempt("GitLab", `Run ${setupOf("gitlab")}.`, () => diagnoseGitLab(gitlab, inspect("gitlab"))),
          ]
        : []),
    ]);
    return found.flat();
  });
}
