import { isDeepStrictEqual } from "node:util";
import { Severity } from "../artifact/finding.ts";
import { type Config, Depth } from "./config.ts";

/** Where each lock was set, by the key or section that it names. */
export type Locks = Record<string, string>;

/** Each key's values, from the most lenient to the strictest. */
const SCALES: Record<string, readonly unknown[]> = {
  "gate.failOn": [undefined, ...Severity.options],
  "review.severity": ["relaxed", "normal", "strict"],
  "review.depth": Depth.options,
  "review.dependencyBots": ["checks-only", "review"],
  "security.redact.enabled": [false, true],
};

/** The gate, and whatever could keep a defect from it. */
const GATE_GUARDS = [
  "gate.failOn",
  "exclude",
  "review.severity",
  "review.depth",
  "review.dependencyBots",
  "review.reviewers",
  "review.reviewerFiles",
  "security.redact.enabled",
  "security.redact.categories",
  "security.redact.allowlist",
  "security.redact.entropyThreshold",
];

const covers = (lock: string, key: string) => key === lock || key.startsWith(`${lock}.`);

export function isStricter(key: string, value: unknown, than: unknown): boolean {
  const scale = SCALES[key] ?? [];
  return scale.indexOf(value) > scale.indexOf(than);
}

/** Where the lock on a key was set, if it has one. */
export function lockOn(locks: Locks, key: string): string | undefined {
  return Object.entries(locks).find(([lock]) => covers(lock, key))?.[1];
}

/** A gate that is locked off has nothing to guard. */
export function isGateLocked(locks: Locks, { gate }: Config): boolean {
  return gate.failOn !== undefined && lockOn(locks, "gate.failOn") !== undefined;
}

/**
 * Why a key may not go from `held` to `value`, under the locks on `inherited`. A locked gate, and what is locked
 * only for its sake, may still be made stricter.
 */
export function lockRefusal(locks: Locks, inherited: Config, key: string, value: unknown, held: unknown) {
  // A deny list can only add to the one below it, and to ignore it would send its files to a model.
  if (isDeepStrictEqual(value, held) || key === "security.redact.denyFiles") return undefined;
  const isGuard = isGateLocked(locks, inherited) && GATE_GUARDS.some((guard) => covers(guard, key));
  if (lockOn(locks, key) && !(isGuard && key === "gate.failOn")) return "the central policy locks it";
  if (!isGuard || isStricter(key, value, held)) return undefined;
  return `the central policy locks the gate${key === "gate.failOn" ? "" : ", and with it this key"}`;
}
