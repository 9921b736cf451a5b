import { isPolicyFile } from "../policy/locations.ts";
import type { Policy } from "../policy/policy.ts";
import { globMatcher } from "../text/glob.ts";

/** An edit to the policy is reviewed even when a glob such as `*.md` matches it. */
export function exclusionOf({ config }: Policy): (path: string) => boolean {
  const matches = globMatcher(config.exclude.files);
  return (path) => matches(path) && !isPolicyFile(path);
}
