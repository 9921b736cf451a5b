import type { Artifact } from "../artifact/artifact.ts";
import type { Raised } from "../artifact/attachments.ts";
import type { Finding } from "../artifact/finding.ts";
import { paragraphs } from "../text/lines.ts";
import { code, phrase } from "./neutralize.ts";
import { fit } from "./wording.ts";

export const REQUIREMENT_STATES = { missing: "missing", unknown: "cannot be told", met: "met" };

function linked({ name, url }: Raised): string {
  const target = url && /^https?:\/\//.test(url) && url.replace(/[\s<>\\]/g, encodeURIComponent);
  return target ? `[${code(name, 100)}](<${target}>)` : code(name, 100);
}

export function raisedNote({ raised }: Finding): string {
  return raised ? `**Already raised** by ${linked(raised)}.` : "";
}

/** A tally for each linked issue, and under it what is not met. What is met is folded. */
export function issueSections({ attachments, requirements, status }: Artifact, room: number): string {
  const issues = attachments.filter(({ kind, state }) => kind === "issue" && state !== "omitted");
  if (status === "checks-only") return "";
  const sections = issues.map((issue) => {
    const own = (state: string) =>
      requirements.filter((one) => one.issue === issue.name && one.state === state);
    const rows = (...states: (keyof typeof REQUIREMENT_STATES)[]) =>
      fit(
        states.flatMap(own),
        room / issues.length,
        ({ state, text, path }) =>
          `- ${state === "met" ? "" : `**${state === "missing" ? "Missing" : "Cannot be told"}:** `}${phrase(text)}${path ? ` · ${code(path)}` : ""}`,
      ).join("\n");
    const tally = Object.entries(REQUIREMENT_STATES).flatMap(([state, label]) =>
      own(state).length > 0 ? `${own(state).length} ${label}` : [],
    );
    const met = rows("met");
    return paragraphs(
      `#### Issue ${linked(issue)}`,
      `${tally.join(" · ") || "Whether the change meets it cannot be told"}${issue.state === "cut" ? " (only its start was read)" : ""}`,
      rows("missing", "unknown"),
      met && `<details><summary>What is met</summary>\n\n${met}\n\n</details>`,
    );
  });
  return paragraphs(...sections);
}
