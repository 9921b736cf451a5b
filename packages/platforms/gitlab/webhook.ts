import { decodeText } from "@riffle/engine/text/lines";
import { Webhook } from "standardwebhooks";
import { type Delivery, deliveryIdOf, equalInConstantTime, type WebhookFormat } from "../delivery.ts";
import { normalizeEvent } from "./events.ts";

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

export function gitlabWebhook(ownAccountId?: string): WebhookFormat {
  return {
    isAuthentic: (delivery, secret) =>
      equalInConstantTime(delivery.header("x-gitlab-token") ?? "", secret) ||
      (isSigningToken(secret) && isSigned(delivery, secret)),

    normalize({ header, body }) {
      // The two UUID headers will not do: one is new on a resend, and chained events share the other.
      const deliveryId = deliveryIdOf(header("webhook-id") ?? header("idempotency-key"), body);
      return normalizeEvent(JSON.parse(decodeText(body)), deliveryId, ownAccountId);
    },
  };
}
