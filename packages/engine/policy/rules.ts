import { posix } from "node:path";
import { COPILOT_RULES, FOLDER_RULES } from "./locations.ts";
import type { Rule } from "./policy.ts";
import type { SourceFile } from "./source-file.ts";

/** A comment on lines of its own is a note to people, such as a template's examples. */
function withoutComments(text: string): string {
  return text.replace(/^<!--.*?(-->|$(?!.))/gms, (comment, closed) => (closed ? "" : comment)).trim();
}

function toRule({ path, text, truncated = false }: SourceFile, folder: string): Rule {
  return { path, folder, text: withoutComments(text), truncated };
}

/** In the order in which a budget is spent: the team's own rules, then what is written for reviewers and nearest. */
export function toRules(
  teamFiles: readonly SourceFile[],
  sources: readonly SourceFile[],
  folders: readonly string[],
): Rule[] {
  const byPath = new Map(sources.map((file) => [file.path, file]));
  const at = (path: string, folder: string) => {
    const file = byPath.get(path);
    return file ? [toRule(file, folder)] : [];
  };
  const deepestFirst = [...folders.toReversed(), ""];
  const mainFirst = teamFiles.toSorted((a, b) => a.path.split("/").length - b.path.split("/").length);
  const rules = [
    ...mainFirst.map((file) => toRule(file, "")),
    ...FOLDER_RULES.flatMap((name) => deepestFirst.flatMap((folder) => at(posix.join(folder, name), folder))),
    ...at(COPILOT_RULES, ""),
  ];
  // CLAUDE.md is often a copy of AGENTS.md, a link to it, or the one line that imports it.
  const repeats = (rule: Rule, index: number) =>
    /^@\S+$/.test(rule.text) ||
    rules.slice(0, index).some(({ text, folder }) => text === rule.text && folder === rule.folder);
  return rules.filter((rule, index) => rule.text !== "" && !repeats(rule, index));
}
