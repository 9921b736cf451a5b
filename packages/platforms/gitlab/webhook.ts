import { randomBytes } from "node:crypto";
import { decodeText } from "@riffle/engine/text/lines";
import { Webhook } from "standardwebhooks";
import {
  type Delivery,
  deliveryIdOf,
  equalInConstantTime,
  type WebhookFormat,
  webhookSecrets,
} from "../delivery.ts";
import { normalizeEvent } from "./events.ts";
import { GitLabSettings } from "./settings.ts";

export function isSigningToken(secret: string): boolean {
  return secret.startsWith("whsec_");
}

/** The library also refuses a timestamp that is more than five minutes off. */
function isSigned({ header, body }: Delivery, secret: string): boolean {
  const headers = ["webhook-id", "webhook-timestamp", "webhook-signature"].map((name) => [
    name,
    header(name) ?? "",
  ]);
  try {
    new Webhook(secret).verify(body, Object.fromEntries(headers), { jsonParse: false });
    return true;
  } catch {
    return false;
  }
}

export const webhook: WebhookFormat = {
  settings: webhookSecrets("gitlab", "The hook's secret token or signing token.").extend({
    accountId: GitLabSettings.shape.accountId,
  }),
  pingHeaders: (_body, secret) => ({ "x-gitlab-token": secret }),
  secretLike: (replaced) =>
    isSigningToken(replaced) ? `whsec_${randomBytes(32).toString("base64")}` : undefined,
  isAuthentic: (delivery, secret) =>
    equalInConstantTime(delivery.header("x-gitlab-token") ?? "", secret) ||
    (isSigningToken(secret) && isSigned(delivery, secret)),

  normalize({ header, body }, { accountId }) {
    // The two UUID headers will not do: one is new on a resend, and chained events share the other.
    const deliveryId = deliveryIdOf(header("webhook-id") ?? header("idempotency-key"), body);
    return normalizeEvent(JSON.parse(decodeText(body)), deliveryId, accountId);
  },
};
