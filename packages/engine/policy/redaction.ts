import { RE2JS } from "re2js";
import type { RedactionSettings } from "../redaction/redactor.ts";
import type { Policy } from "./policy.ts";

/** The team's settings, for `createRedactor` and `findSecrets`. */
export function redactionSettings({ config }: Pick<Policy, "config">): RedactionSettings {
  const { redact } = config.security;
  return { ...redact, allowlist: redact.allowlist.map((pattern) => RE2JS.compile(pattern)) };
}
