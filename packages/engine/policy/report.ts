import type { PolicyProblem, PolicyReport } from "../artifact/plan.ts";
import { isPolicyFile } from "./locations.ts";
import type { Policy } from "./policy.ts";
import { riskOf } from "./risk.ts";

export function policyReport(
  policy: Policy,
  files: readonly { path: string; oldPath: string }[],
): PolicyReport {
  const paths = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]));
  return {
    digest: policy.digest,
    problems: policy.problems,
    editedFiles: [...paths].filter((path) => isPolicyFile(path) || policy.linkedFiles.includes(path)).sort(),
    risks: files
      .map((file) => ({ path: file.path, ...riskOf(policy, file) }))
      .filter(({ action, explicit }) => explicit || action !== "comment_only"),
    failOn: policy.config.gate.failOn,
    maxInlineComments: policy.config.review.maxInlineComments,
    language: policy.config.review.language,
  };
}

/** As a compiler would print it: `file:line: key: message`. */
export function describeProblem({ file, line, key, message }: PolicyProblem): string {
  return `${file}${line ? `:${line}` : ""}: ${key ? `${key}: ` : ""}${message}`;
}
