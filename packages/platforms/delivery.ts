import { createHash, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import type { ForgeEvent, ForgeName } from "./event.ts";
import { named, SECRET, Text } from "./settings.ts";

/** A webhook request, with its body exactly as it arrived. */
export interface Delivery {
  header(name: string): string | undefined;
  body: Uint8Array;
}

/** An event, or the reason why the delivery starts nothing. */
export type Normalized = ForgeEvent | { ignored: string };

export interface WebhookSettings {
  /** A forge with neither is refused. */
  secret?: string | undefined;
  previousSecret?: string | undefined;
  /** Riffle's own account, for a forge whose deliveries do not mark it. */
  accountId?: string | undefined;
}

export const acceptedSecrets = ({ secret, previousSecret }: WebhookSettings) =>
  [secret, previousSecret].flatMap((value) => value || []);

export interface WebhookFormat {
  settings: z.ZodObject & z.ZodType<WebhookSettings>;
  isAuthentic(delivery: Delivery, secret: string): boolean;
  /** The headers of an authentic delivery of this body that starts nothing. */
  pingHeaders(body: string, secret: string): Record<string, string>;
  /** For a forge with several kinds of secret: a new one of the same kind as the one that it replaces. */
  secretLike?(replaced: string): string | undefined;
  /** Throws when the body is malformed. */
  normalize(delivery: Delivery, settings: WebhookSettings): Normalized;
}

export const webhookPath = (forge: ForgeName) => `/webhooks/${forge}`;
export const secretSetting = (forge: ForgeName) => `${forge.toUpperCase()}_WEBHOOK_SECRET`;
export const adminTokenSetting = (forge: ForgeName) => `${forge.toUpperCase()}_ADMIN_TOKEN`;

export function webhookSecrets(forge: ForgeName, about: string) {
  const name = secretSetting(forge);
  return z.object({
    secret: named(name, Text, `${about} Without it, the forge's webhooks are refused.`, SECRET),
    previousSecret: named(`${name}_PREVIOUS`, Text, "Also accepted, while you rotate the secret", SECRET),
  });
}

export const CommitId = z.string().regex(/^[0-9a-f]{7,64}$/);

const sha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest();

/** Hashing first hides the secret's length as well. */
export function equalInConstantTime(given: string, expected: string): boolean {
  return timingSafeEqual(sha256(given), sha256(expected));
}

/** Without an id that survives a resend, as on GitLab before 17.4, the body stands in. */
export function deliveryIdOf(id: string | undefined, body: Uint8Array): string {
  return id && /^[\w-]{1,128}$/.test(id) ? id : sha256(body).toString("hex");
}

export function isDefaultBranchPush(
  push: { ref: string; after: string },
  branch: string | null | undefined,
): boolean {
  return push.ref === `refs/heads/${branch}` && !/^0+$/.test(push.after);
}

interface Remark {
  body: string;
  /** What an edit replaced. Empty when the forge does not say. */
  editedFrom: string | undefined;
  byBot: boolean;
  /** It may answer one of Riffle's findings. */
  inThread: boolean;
}

const commandLines = (text: string) => text.split(/\r?\n/).filter((line) => /\/rif+(le|el)/i.test(line));

/** A coarse filter that spares the queue most chatter. The review function parses the commands. */
export function whyCommentIsIdle({ body, editedFrom, byBot, inThread }: Remark): string | undefined {
  // Under a personal token, only the marker tells Riffle's comments from its owner's.
  if (/^<!-- riffle:/m.test(body)) return "Riffle's own comment";
  if (byBot) return "a bot's comment";
  const earlier = new Set(commandLines(editedFrom ?? ""));
  if (commandLines(body).some((line) => !earlier.has(line))) return undefined;
  if (editedFrom !== undefined) return "an edit that adds no command";
  return inThread || /@riffle/i.test(body) ? undefined : "a comment with no command, outside any thread";
}
