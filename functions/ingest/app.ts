import { messageOf } from "@riffle/engine/errors";
import {
  acceptedSecrets,
  type Delivery,
  type Normalized,
  secretSetting,
  type WebhookSettings,
  webhookPath,
} from "@riffle/platforms/delivery";
import { FORGES } from "@riffle/platforms/descriptors";
import { ForgeName } from "@riffle/platforms/event";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import type { Queue } from "@riffle/runtime/queue/queue";
import type { Log } from "@riffle/runtime/telemetry/log";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { except } from "hono/combine";
import * as z from "zod";

export interface IngestDependencies {
  webhooks: Record<ForgeName, WebhookSettings>;
  queue: Queue;
  log: Log;
}

/** Neither forge sends more. */
const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

export function createApp({ webhooks, queue, log }: IngestDependencies): Hono {
  function refuse(c: Context, status: 400 | 401 | 413, error: string) {
    log.warn("webhook refused", { path: c.req.path, status, reason: error });
    log.measure({ RejectedWebhooks: 1 });
    return c.json({ error }, status);
  }

  async function receive(c: Context, forge: ForgeName) {
    const [format, settings] = [FORGES[forge].webhook, webhooks[forge]];
    const known = acceptedSecrets(settings);
    if (known.length === 0) return refuse(c, 401, `${secretSetting(forge)} is not set`);
    const delivery: Delivery = {
      header: (name) => c.req.header(name),
      body: new Uint8Array(await c.req.arrayBuffer()),
    };
    if (!known.some((secret) => format.isAuthentic(delivery, secret))) {
      return refuse(c, 401, "the signature or token does not match");
    }

    let event: Normalized;
    try {
      event = format.normalize(delivery, settings);
    } catch (error) {
      return refuse(c, 400, describeMalformed(error));
    }
    if ("ignored" in event) {
      log.info("webhook ignored", { forge, reason: event.ignored });
      return c.json({ status: "ignored", reason: event.ignored });
    }

    const { deliveryId, type, repository } = event;
    const trail = log.with({ deliveryId, forge, type, repository: repository.path });
    try {
      await sendReviewJob(queue, event);
    } catch (error) {
      trail.error("webhook not queued", { error: messageOf(error) });
      trail.measure({ Failures: 1 });
      return c.json({ error: "the event could not be queued" }, 503);
    }
    trail.info("webhook queued");
    trail.measure({ Webhooks: 1 });
    return c.json({ status: "queued", type, deliveryId }, 202);
  }

  const app = new Hono();
  const limit = except(
    declaresAllowedSize,
    bodyLimit({ maxSize: MAX_WEBHOOK_BYTES, onError: (c) => refuse(c, 413, "the body is over 25 MiB") }),
  );
  app.get("/health", (c) => c.json({ status: "ok" }));
  for (const forge of ForgeName.options) app.post(webhookPath(forge), limit, (c) => receive(c, forge));
  app.onError((error, c) => {
    log.error("webhook failed", { error: messageOf(error) });
    return c.json({ error: "internal error" }, 500);
  });
  return app;
}

/** `bodyLimit` would pass these too, but only after making a stream of the body: a quarter of a webhook's cost. */
function declaresAllowedSize({ req }: Context): boolean {
  return !req.header("transfer-encoding") && Number(req.header("content-length")) <= MAX_WEBHOOK_BYTES;
}

/** A syntax error's own message quotes the body, which must not reach a log. */
function describeMalformed(error: unknown): string {
  if (error instanceof SyntaxError) return "the body is not JSON";
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `${issue.path.join(".") || "the body"}: ${issue.message}` : messageOf(error);
}
