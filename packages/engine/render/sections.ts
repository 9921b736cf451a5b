import type { Artifact } from "../artifact/artifact.ts";
import { billedTokens } from "../artifact/rules.ts";
import { count } from "../text/count.ts";
import { code, phrase } from "./neutralize.ts";
import { byReason, commit, fit, type PathReason } from "./wording.ts";

/** Each list gets `room` characters. */
export function sections(
  { change, questions, intent, policy, plan, coverage, notes }: Artifact,
  room: number,
): { open: string[]; folds: string[] } {
  const items = (texts: string[]) => fit(texts, room, (text) => `- ${phrase(text, 500)}`);
  const files = (state: string) => coverage.filter((file) => file.state === state);
  const reasons = (entries: PathReason[]) => byReason(entries, room);
  const unusedRules = plan.rules.filter(({ state }) => state !== "used");
  const staleness = intent?.stale ? " (written for an earlier version of the change)" : "";

  const open = [
    section(
      "Questions for the author",
      fit(questions, room, ({ rule, question }) => `- ${phrase(question, 600)} (${code(rule, 150)})`),
    ),
    section(`Where the diff contradicts the stated intent${staleness}`, items(intent?.contradictions ?? [])),
    section(`The author assumed${staleness}`, items(intent?.assumptions ?? [])),
    section(`The author did not verify${staleness}`, items(intent?.unverified ?? [])),
    section(
      `This change edits the review policy${change.url ? ", and was reviewed under the old one" : ""}`,
      fit(policy.editedFiles, room, (path) => `- ${code(path)}`),
    ),
    section(
      "Problems in the review policy",
      fit(
        policy.problems.toSorted((a, b) => a.level.localeCompare(b.level)),
        room,
        ({ level, file, line, key, message }) =>
          `- ${level} in ${code(line ? `${file}:${line}` : file)}${key ? `, ${code(key)}` : ""}: ${phrase(message)}`,
      ),
    ),
    section(`Not reviewed: ${count(files("failed").length, "file")} failed`, reasons(files("failed"))),
  ];
  const folds = [
    folded(`Not reviewed: ${count(files("skipped").length, "file")} skipped`, reasons(files("skipped"))),
    folded(`${count(unusedRules.length, "rule file")} did not reach the model in full`, reasons(unusedRules)),
    folded(count(notes.length, "note"), items(notes)),
  ];
  return { open, folds };
}

export function section(heading: string, lines: string[], separator = "\n"): string {
  return lines.length > 0 ? `#### ${heading}\n\n${lines.join(separator)}` : "";
}

export function folded(heading: string, lines: string[], separator = "\n"): string {
  const body = lines.join(separator);
  return body && `<details><summary>${heading}</summary>\n\n${body}\n\n</details>`;
}

export function footer({ change, coverage, usage, model, runId, status }: Artifact): string {
  const read = coverage.filter(({ state }) => state === "reviewed" || state === "reused").length;
  const parts = [
    `Commit ${commit(change.head)}`,
    status !== "checks-only" &&
      `${read.toLocaleString("en-US")} of ${count(coverage.length, "file")} reviewed`,
    count(billedTokens(usage), "token"),
    usage.dollars !== undefined && `\\$${usage.dollars.toFixed(usage.dollars < 0.1 ? 4 : 2)}`,
    model && code(model, 100),
    `run ${code(runId, 100)}`,
  ];
  return `<sub>${parts.filter(Boolean).join(" · ")}</sub>`;
}
