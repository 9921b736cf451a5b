import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import type { ScanSettings } from "../../redaction/scan.ts";
import { findSecrets } from "../../redaction/secrets.ts";
import type { Check } from "./check.ts";

/** Outside production code, a value that only its name marks as secret is nearly always made up. */
const KNOWN_BY_NAME = new Set(["envAssignment", "bearerToken", "oauthSecret", "databaseUrl"]);

export function committedSecret(settings: ScanSettings): Check {
  return {
    name: "committed-secret",
    reads: "every-file",
    run: ({ files }) =>
      files.flatMap(({ path, hunks, newLines }) => {
        const added = new Set(linesOf(hunks, "added").map((row) => row.newLine));
        if (added.size === 0) return [];
        const isSample = fileType(path) === "test" || fileType(path) === "docs";
        return findSecrets(newLines.join("\n"), settings)
          .filter(({ certain, category }) => certain && !(isSample && KNOWN_BY_NAME.has(category)))
          .filter(({ line }) => added.delete(line))
          .map(({ line, category }) => ({
            path,
            side: "new",
            line,
            endLine: line,
            severity: "critical",
            category: "security",
            title: `A secret is committed (${category})`,
            explanation: "This line adds what looks like a live credential.",
            impact: "Anyone who can read the repository or its history can use it.",
            suggestion:
              "Revoke it, since removing the line leaves it in the history. Read its successor from the environment or a secret store.",
          }));
      }),
  };
}
