import { LRUCache } from "lru-cache";
import { digest } from "../text/digest.ts";
import { globMatcher } from "../text/glob.ts";
import type { SecretCategory, SecretMatch } from "./category.ts";
import { holdsOnlySecrets } from "./denied.ts";
import { type ScanSettings, scan } from "./scan.ts";

export interface RedactionSettings extends ScanSettings {
  /** Turns masking off. Denied files stay denied. */
  enabled?: boolean;
  denyFiles?: readonly string[];
}

/**
 * Replaces each secret by `<REDACTED:category>`. Line numbers stay true, and masking twice changes nothing.
 * A file's `path` tells a word in YAML, which is a value, from one in code.
 */
export type Mask = (text: string, path?: string) => string;

export interface Redactor {
  mask: Mask;
  /** Whether the file must never be indexed or sent. */
  isDenied(path: string): boolean;
  /** Distinct secrets masked so far, by category. */
  hits(): Record<string, number>;
}

/** Masking one secret can lay bare another that it touched, so a masked text is scanned again. */
const MAX_PASSES = 6;

function replace(text: string, secrets: SecretMatch[]): string {
  const masks = secrets
    .flatMap(({ category, spans }) => spans.map(([start, end]) => ({ category, start, end })))
    .sort((a, b) => a.start - b.start);
  let masked = "";
  let at = 0;
  for (const { category, start, end } of masks) {
    masked += `${text.slice(at, start)}<REDACTED:${category}>`;
    at = end;
  }
  return masked + text.slice(at);
}

const AROUND = 600;

/** The text near each mask. If it holds no more secrets, a long file need not be scanned again. */
function aroundMasks(text: string): string {
  let [near, taken] = ["", 0];
  for (let at = text.indexOf("<REDACTED:"); at >= 0; at = text.indexOf("<REDACTED:", at + 1)) {
    near += text.slice(Math.max(taken, at - AROUND), at + AROUND);
    taken = at + AROUND;
  }
  return near;
}

export function createRedactor(settings: RedactionSettings = {}): Redactor {
  const deniedByTeam = globMatcher(settings.denyFiles ?? []);
  const seen = new Map<string, SecretCategory>();
  function mask(text: string, path?: string): string {
    if (settings.enabled === false) return text;
    let masked = text;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const secrets = scan(masked, settings, path);
      if (secrets.length === 0) break;
      for (const { value, category } of secrets) {
        const id = digest(value);
        if (!seen.has(id)) seen.set(id, category);
      }
      masked = replace(masked, secrets);
      if (masked.length > 10 * AROUND && scan(aroundMasks(masked), settings, path).length === 0) break;
    }
    return masked;
  }
  // The listing, retrieval and look-ups each mask the same files.
  const recent = new LRUCache<string, string>({ max: 200, maxSize: 4_000_000 });
  return {
    mask(text, path) {
      if (path === undefined) return mask(text);
      const key = `${path}\0${text}`;
      const masked = recent.get(key) ?? mask(text, path);
      recent.set(key, masked, { size: key.length });
      return masked;
    },
    isDenied: (path) => holdsOnlySecrets(path) || deniedByTeam(path),
    hits() {
      const hits: Record<string, number> = {};
      for (const category of [...seen.values()].sort()) hits[category] = (hits[category] ?? 0) + 1;
      return hits;
    },
  };
}
