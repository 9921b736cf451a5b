import type { Severity } from "../artifact/finding.ts";
import { globMatcher } from "../text/glob.ts";
import { memoized } from "../text/memoized.ts";
import { type Config, Depth } from "./config.ts";
import { isPolicyFile } from "./locations.ts";
import type { Policy } from "./policy.ts";
import { riskDepthOf } from "./risk.ts";

/** All that can differ from one folder to the next. */
export interface FileSettings {
  /** `exclude.files` names it, whatever `included` says. An edit to the policy is never excluded. */
  excluded: boolean;
  /** `include.files` names it, so it is not skipped as generated, vendored, built or a lock file. */
  included: boolean;
  severity: Config["review"]["severity"];
  depth: Depth;
  /** Absent where no gate holds. The risk map's exemption is not applied: see `riskOf`. */
  failOn: Severity | undefined;
}

const matcherOf = memoized((globs: readonly string[]) => globMatcher(globs), new WeakMap());

function deeper(depth: Depth, other: Depth = depth): Depth {
  return Depth.options.indexOf(other) > Depth.options.indexOf(depth) ? other : depth;
}

export function settingsFor(policy: Policy, path: string): FileSettings {
  const { exclude, include, review, gate } = policy.config;
  return {
    excluded: matcherOf(exclude.files)(path) && !isPolicyFile(path),
    included: matcherOf(include.files)(path),
    severity: review.severity,
    depth: deeper(review.depth, riskDepthOf(policy, path)),
    failOn: gate.failOn,
  };
}

/** Whether a gate holds for any of the paths that the policy was loaded for. */
export function hasGate(policy: Policy): boolean {
  return policy.config.gate.failOn !== undefined;
}
