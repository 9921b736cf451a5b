import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import type { ScanSettings } from "../../redaction/scan.ts";
import { findSecrets } from "../../redaction/secrets.ts";
import type { Check } from "./check.ts";

/** Outside production code, a value that only its name marks as secret is nearly always made up. */
const KNOWN_BY_NAME = new Set(["envAssignment", "bearerToken", "oauthSecret", "databaseUrl"]);

const SAMPLE =
  /(?:^|\/)(?:(?:\w+-)?docs?|examples?|samples?|demos?|fixtures?|_*mocks?_*)\/|[._-](?:example|sample|template|dist)(?:\.\w+)?$/i;

/** A docstring, or the documentation that an Ansible module keeps in constants. */
const OPENS_DOCUMENT = /^(?:\s*|(?:EXAMPLES|DOCUMENTATION|RETURN) = )r?$/;

/** Whether each one-based line is something else than production code. */
function samplesIn(path: string, lines: readonly string[]): (line: number) => boolean {
  if (["test", "docs"].includes(fileType(path)) || SAMPLE.test(path)) return () => true;
  if (path.endsWith(".py")) {
    let opening: string | undefined;
    const inDocument = lines.map((line, at) => {
      const [before = "", ...rest] = line.split('"""');
      const isArgument = /[(,]$/.test(lines[at - 1] ?? "");
      if (rest.length % 2) opening = opening !== undefined ? undefined : isArgument ? "(" : before;
      return opening !== undefined && OPENS_DOCUMENT.test(opening);
    });
    return (line) => inDocument[line - 1] === true;
  }
  // Rust keeps its tests at the end of the file that they test.
  const tests = lines.findIndex(
    (line, at) => line === "#[cfg(test)]" && /^mod \w+ \{/.test(lines[at + 1] ?? ""),
  );
  return (line) => tests >= 0 && line > tests;
}

export function committedSecret(settings: ScanSettings): Check {
  return {
    name: "committed-secret",
    reads: "every-file",
    run: ({ files }) =>
      files.flatMap(({ path, hunks, newLines }) => {
        const added = new Set(linesOf(hunks, "added").map((row) => row.newLine));
        if (added.size === 0) return [];
        const isSample = samplesIn(path, newLines);
        return findSecrets(newLines.join("\n"), settings, path)
          .filter(
            ({ certain, category, line }) => certain && !(isSample(line) && KNOWN_BY_NAME.has(category)),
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
