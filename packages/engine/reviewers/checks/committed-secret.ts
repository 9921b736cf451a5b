import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import type { ScanSettings } from "../../redaction/scan.ts";
import { findSecrets } from "../../redaction/secrets.ts";
import type { Check } from "./check.ts";

/** Outside production code, a value that only its name marks as secret is nearly always made up. */
const KNOWN_BY_NAME = new Set(["envAssignment", "bearerToken", "oauthSecret", "databaseUrl"]);

const SAMPLE =
  /(?:^|\/)(?:examples?|samples?|demos?|fixtures?|_*mocks?_*)\/|[._-](?:example|sample|template|dist)(?:\.\w+)?$/i;

/** The first line that is not production code. Rust keeps its tests at the end of the file that they test. */
function samplesFrom(path: string, lines: readonly string[]): number {
  if (["test", "docs"].includes(fileType(path)) || SAMPLE.test(path)) return 1;
  const tests = lines.findIndex(
    (line, at) => line === "#[cfg(test)]" && /^mod \w+ \{/.test(lines[at + 1] ?? ""),
  );
  return tests < 0 ? Infinity : tests + 1;
}

export function committedSecret(settings: ScanSettings): Check {
  return {
    name: "committed-secret",
    reads: "every-file",
    run: ({ files }) =>
      files.flatMap(({ path, hunks, newLines }) => {
        const added = new Set(linesOf(hunks, "added").map((row) => row.newLine));
        if (added.size === 0) return [];
        const firstSample = samplesFrom(path, newLines);
        return findSecrets(newLines.join("\n"), settings, path)
          .filter(
            ({ certain, category, line }) => certain && !(line >= firstSample && KNOWN_BY_NAME.has(category)),
          )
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
