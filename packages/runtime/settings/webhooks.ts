import type { ForgeName } from "@riffle/platforms/event";
import * as z from "zod";
import { type Environment, parseSettings } from "./parse.ts";

const WebhookSettings = z.object({
  GITHUB_WEBHOOK_SECRET: z.string().optional(),
  GITHUB_WEBHOOK_SECRET_PREVIOUS: z.string().optional(),
  GITLAB_WEBHOOK_SECRET: z.string().optional(),
  GITLAB_WEBHOOK_SECRET_PREVIOUS: z.string().optional(),
  GITLAB_ACCOUNT_ID: z.string().regex(/^\d+$/, "expected a numeric account id").optional(),
});

export function webhookSettings(environment: Environment) {
  const set = parseSettings(WebhookSettings, environment);
  const present = (...secrets: (string | undefined)[]) => secrets.filter((secret) => secret !== undefined);
  return {
    secrets: {
      github: present(set.GITHUB_WEBHOOK_SECRET, set.GITHUB_WEBHOOK_SECRET_PREVIOUS),
      gitlab: present(set.GITLAB_WEBHOOK_SECRET, set.GITLAB_WEBHOOK_SECRET_PREVIOUS),
    },
    gitlabAccountId: set.GITLAB_ACCOUNT_ID,
  };
}

export function secretSetting(forge: ForgeName): string {
  return `${forge.toUpperCase()}_WEBHOOK_SECRET`;
}
