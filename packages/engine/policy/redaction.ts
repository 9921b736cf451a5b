import { inspect } from "node:util";
import { RE2JS } from "re2js";
import type { RedactionSettings } from "../redaction/redactor.ts";
import type { PolicyDocument } from "./document.ts";
import type { Policy } from "./policy.ts";
import { isRecord } from "./validate.ts";

/** Why no model is asked under a policy with `denyListUnknown`. */
export const DENY_LIST_UNKNOWN = "a mistake in the review policy may hide its deny list";

/** The team's settings, for `createRedactor` and `findSecrets`. */
export function redactionSettings({ config }: Pick<Policy, "config">): RedactionSettings {
  const { redact } = config.security;
  return { ...redact, allowlist: redact.allowlist.map((pattern) => RE2JS.compile(pattern)) };
}

/** A list counts its items, but not those that are commented out. */
const sizeOf = (value: unknown) =>
  [value].flat().filter((item) => item !== null && item !== undefined).length;

/** Each dotted key that validation dropped, whole or in part, with its value as written. */
function dropped(written: unknown, valid: unknown, key = ""): [key: string, value: unknown][] {
  if (!isRecord(written) || !isRecord(valid) || Array.isArray(written))
    return sizeOf(written) > sizeOf(valid) ? [[key, written]] : [];
  return Object.entries(written).flatMap(([name, child]) =>
    dropped(child, valid[name], key ? `${key}.${name}` : name),
  );
}

/** The first dropped key that looks meant for `security`, by its own name or by a key below it. */
export function lostSecurityKey(written: unknown, valid: unknown): string | undefined {
  const [key] =
    dropped(written, valid).find(
      ([key, value]) =>
        /^security\b|redact|deny/i.test(key) || /\b(?:redact|deny\w*):/i.test(inspect(value, { depth: 5 })),
    ) ?? [];
  return key;
}

/** A syntax error can swallow the sections after it, so only the text can tell. */
export function mayHideSecurity({ problems, text = "" }: PolicyDocument): boolean {
  return problems.length > 0 && /redact|deny/i.test(text);
}
