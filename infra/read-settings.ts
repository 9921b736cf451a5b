import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import { operatorSettings } from "./settings.ts";
import { Settings } from "./settings-schema.ts";

export function readSettings(stage: string): Settings {
  const parsed = Settings.safeParse(operatorSettings(stage));
  if (parsed.success) return parsed.data;
  throw new PermanentError(`Fix infra/settings.ts:\n${z.prettifyError(parsed.error)}`);
}

/** Node only warns of a file that it cannot use, and a key that shares the file must stay out of the zips. */
export function readCertificates(path: string): string {
  try {
    const blocks = readFileSync(path, "utf8").match(/-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+/g);
    if (!blocks) throw new Error("it holds no PEM certificate");
    return blocks.map((block) => new X509Certificate(block).toString()).join("");
  } catch (cause) {
    throw new PermanentError(`Fix privateCa in infra/settings.ts: ${messageOf(cause)}.`, { cause });
  }
}
