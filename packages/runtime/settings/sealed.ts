import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";
import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import { parseJson, parseShape, parseVersioned } from "../versioned.ts";
import type { Environment } from "./parse.ts";

// The operator's commands need a stage's secrets, but SSM alone is no place for them: common policies, such as
// the one for managed EC2 instances, read every parameter. So SSM has a key, and the bucket has what it opens.

/** No function's role can read below it. */
export const OPERATOR_PREFIX = "operator/";
export const SEALED_SETTINGS = `${OPERATOR_PREFIX}settings.json`;

/** The SSM parameter that says where a stage's settings are, and opens them. */
export const stageParameter = (stage: string) => `/riffle/${stage}/settings`;

/** `key` is 64 random bytes: one half encrypts, and the other makes nonces. */
export const StageAccess = z.object({
  version: z.literal(1),
  bucket: z.string(),
  key: z.base64().length(88),
});

const Sealed = z.object({ version: z.literal(1), nonce: z.base64(), data: z.base64(), tag: z.base64() });

/** The nonce follows from the text, so a deployment that changes no setting changes no object. */
export function sealSettings(settings: Environment, key: string): string {
  const bytes = Buffer.from(key, "base64");
  const text = JSON.stringify(Object.fromEntries(Object.entries(settings).filter(([, value]) => value)));
  const nonce = createHmac("sha256", bytes.subarray(32)).update(text).digest().subarray(0, 12);
  const cipher = createCipheriv("aes-256-gcm", bytes.subarray(0, 32), nonce);
  const data = Buffer.concat([cipher.update(text), cipher.final()]).toString("base64");
  const tag = cipher.getAuthTag().toString("base64");
  return JSON.stringify({ version: 1, nonce: nonce.toString("base64"), data, tag });
}

export function openSettings(sealed: string, key: string): Environment {
  const name = `The stored object ${SEALED_SETTINGS}`;
  const { nonce, data, tag } = parseVersioned(Sealed, sealed, name);
  let text: string;
  try {
    const secret = Buffer.from(key, "base64").subarray(0, 32);
    const decipher = createDecipheriv("aes-256-gcm", secret, Buffer.from(nonce, "base64"), {
      authTagLength: 16,
    });
    decipher.setAuthTag(Buffer.from(tag, "base64"));
    text = decipher.update(data, "base64", "utf8") + decipher.final("utf8");
  } catch (cause) {
    throw new PermanentError(`${name} is not the one that was deployed. Restore its last version.`, {
      cause,
    });
  }
  return parseShape(z.record(z.string(), z.string()), parseJson(text, name), name);
}
