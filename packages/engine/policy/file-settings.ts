import type { Severity } from "../artifact/finding.ts";
import { globMatcher } from "../text/glob.ts";
import { memoized } from "../text/memoized.ts";
import { isBelow, pathFrom } from "../text/paths.ts";
import { type Config, Depth } from "./config.ts";
import { isPolicyFile } from "./locations.ts";
import type { FolderSettings, Policy } from "./policy.ts";
import { riskDepthsOf } from "./risk.ts";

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

const matchersOf = memoized(
  (globs: readonly string[]) => ({ adds: globMatcher(globs), keeps: globMatcher(["**", ...globs]) }),
  new WeakMap(),
);

export function settingsFor(policy: Policy, path: string): FileSettings {
  const { config } = policy;
  const levels = [{ folder: "", config }, ...policy.folders.filter(({ folder }) => isBelow(path, folder))];
  const nearest = <Value>(pick: (config: FolderSettings["config"]) => Value | undefined) =>
    levels.map((level) => pick(level.config)).findLast((value) => value !== undefined);
  // A folder's `!glob` takes back what a list above it named.
  const names = (list: "exclude" | "include") =>
    levels.reduce((named, { folder, config }) => {
      const globs = config[list].files;
      if (!globs) return named;
      return matchersOf(globs)[named ? "keeps" : "adds"](pathFrom(folder, path));
    }, false);
  const depths = [nearest(({ review }) => review.depth), ...riskDepthsOf(policy, path)];
  return {
    excluded: names("exclude") && !isPolicyFile(path),
    included: names("include") || (policy.gateLocked && matchersOf(config.include.files).adds(path)),
    severity: nearest(({ review }) => review.severity) ?? config.review.severity,
    depth: Depth.options.findLast((depth) => depths.includes(depth)) ?? config.review.depth,
    failOn: nearest(({ gate }) => gate.failOn),
  };
}

/** Whether a gate holds, or may hold, for any of the paths that the policy was loaded for. */
export function hasGate({ config, folders, gateUnknown }: Policy): boolean {
  return gateUnknown || [{ config }, ...folders].some((level) => level.config.gate.failOn !== undefined);
}
