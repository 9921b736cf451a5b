import { createHmac } from "node:crypto";
import { PermanentError } from "@riffle/engine/errors";
import { decodeText } from "@riffle/engine/text/lines";
import { deliveryIdOf, equalInConstantTime, type WebhookFormat, webhookSecrets } from "../delivery.ts";
import { normalizeEvent } from "./events.ts";

function signatureOf(body: Uint8Array | string, secret: string): string {
  return `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
}

export const webhook: WebhookFormat = {
  settings: webhookSecrets("github", "The secret that signs each delivery."),
  pingHeaders: (body, secret) => ({
    "x-github-event": "ping",
    "x-hub-signature-256": signatureOf(body, secret),
  }),
  isAuthentic: ({ header, body }, secret) =>
    equalInConstantTime(header("x-hub-signature-256") ?? "", signatureOf(body, secret)),

  normalize({ header, body }) {
    const text = decodeText(body);
    const isForm = header("content-type")?.startsWith("application/x-www-form-urlencoded");
    const payload: unknown = JSON.parse(isForm ? (new URLSearchParams(text).get("payload") ?? "") : text);
    const event = header("x-github-event");
    if (!event) throw new PermanentError("the X-GitHub-Event header is missing");
    return normalizeEvent(event, payload, deliveryIdOf(header("x-github-delivery"), body));
  },
};
