import { Severity } from "../artifact/finding.ts";
import type { PolicyProblem, PolicyReport } from "../artifact/plan.ts";
import { settingsFor } from "./file-settings.ts";
import { isPolicyFile } from "./locations.ts";
import type { Policy } from "./policy.ts";
import { riskOf } from "./risk.ts";

export function policyReport(
  policy: Policy,
  files: readonly { path: string; oldPath: string }[],
  /** Where findings stand, which may be outside the change. */
  places: readonly { path: string }[] = [],
): PolicyReport {
  const { failOn } = policy.config.gate;
  // A file that is moved out of a folder takes that folder's gate along, for this change.
  const gateAt = (...paths: string[]) =>
    Severity.options.findLast((floor) => paths.some((path) => settingsFor(policy, path).failOn === floor));
  const gates = [
    ...places.map(({ path }) => [path, gateAt(path)] as const),
    ...files.map(({ path, oldPath }) => [path, gateAt(path, oldPath)] as const),
  ];
  const paths = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]));
  return {
    digest: policy.digest,
    problems: policy.problems,
    editedFiles: [...paths].filter((path) => isPolicyFile(path) || policy.linkedFiles.includes(path)).sort(),
    risks: files
      .map((file) => ({ path: file.path, ...riskOf(policy, file) }))
      .filter(({ action, explicit }) => explicit || action !== "comment_only"),
    failOn,
    gateUnknown: policy.gateUnknown || undefined,
    folderGates: Object.fromEntries(
      gates.flatMap(([path, own]) => (own && own !== failOn ? [[path, own]] : [])),
    ),
    maxInlineComments: policy.config.review.maxInlineComments,
    language: policy.config.review.language,
  };
}

/** As a compiler would print it: `file:line: key: message`. */
export function describeProblem({ file, line, key, message }: PolicyProblem): string {
  return `${file}${line ? `:${line}` : ""}: ${key ? `${key}: ` : ""}${message}`;
}
