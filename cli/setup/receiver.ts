import { randomUUID } from "node:crypto";
import { messageOf } from "@riffle/engine/errors";
import { proxiedFetch } from "@riffle/network/proxy";
import { type Diagnosis, fail, ok } from "@riffle/platforms/admin/diagnosis";
import type { Hook } from "@riffle/platforms/admin/forge-admin";
import { adminTokenSetting, webhookPath } from "@riffle/platforms/delivery";
import { FORGES } from "@riffle/platforms/descriptors";
import type { ForgeName } from "@riffle/platforms/event";
import { commandFor } from "./advice.ts";

/** How a forge reaches the Riffle at `url`, and how the operator changes that. */
export function inspectionOf(forge: ForgeName, stage: string | undefined, url = "") {
  return {
    hookUrl: url && url.replace(/\/+$/, "") + webhookPath(forge),
    setup: commandFor(`setup ${forge}`, stage),
    adminToken: process.env[adminTokenSetting(forge)],
  };
}

async function ping(forge: ForgeName, { url, secret }: Hook): Promise<number> {
  const body = JSON.stringify({ object_kind: "ping" });
  const headers = { "content-type": "application/json", ...FORGES[forge].webhook.pingHeaders(body, secret) };
  const response = await proxiedFetch(url, {
    method: "POST",
    body,
    headers,
    redirect: "manual",
    signal: AbortSignal.timeout(10_000),
  });
  await response.body?.cancel();
  return response.status;
}

/** Sends an event that starts nothing: once with the secret, and once with a wrong one. */
export async function diagnoseReceiver(forge: ForgeName, hook: Hook, restart: string): Promise<Diagnosis> {
  const subject = `Webhook URL for ${forge}`;
  const wrongPlace = "Check that RIFFLE_URL leads to Riffle, with no redirect or sign-in in between.";
  try {
    const [right, wrong] = await Promise.all([
      ping(forge, hook),
      ping(forge, { ...hook, secret: randomUUID() }),
    ]);
    if (right === 200 && wrong === 401) return ok(subject, `${hook.url} accepts the secret and no other`);
    if (right === 401) return fail(subject, `${hook.url} refuses the stored secret`, restart);
    return fail(
      subject,
      `${hook.url} answered ${right} to the secret and ${wrong} to a wrong one`,
      wrongPlace,
    );
  } catch (error) {
    return fail(subject, `${hook.url} does not answer: ${messageOf(error)}`, `${restart} ${wrongPlace}`);
  }
}
