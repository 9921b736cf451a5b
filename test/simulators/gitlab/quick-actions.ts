import { canWrite } from "../forge/accounts.ts";
import { merge, update } from "../forge/changes.ts";
import type { Change, World } from "../forge/state.ts";
import type { User } from "../simulator.ts";

const COMMAND =
  /^\/(approve|assign|assign_reviewer|award|cc|close|copy_metadata|done|draft|estimate|label|lock|merge|milestone|react|ready|rebase|relabel|reopen|request_review|reviewer|shrug|spend|submit_review|subscribe|target_branch|title|todo|unapprove|unassign|unlabel|unlock|unsubscribe)(?: +(.*))?\s*$/i;

/** Splits a note into its commands and the rest. Only fenced code and multi-line HTML comments are exempt. */
function extract(note: string) {
  const commands: { name: string; argument: string }[] = [];
  let closing: RegExp | undefined;
  const kept = note
    .replaceAll("\r", "")
    .split("\n")
    .filter((line) => {
      if (closing) {
        if (closing.test(line)) closing = undefined;
        return true;
      }
      const fence = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
      if (fence) closing = new RegExp(`^ {0,3}${fence}+\\s*$`);
      else if (line.startsWith("<!--") && !line.includes("-->")) closing = /-->/;
      const command = COMMAND.exec(line);
      if (command) commands.push({ name: command[1]!.toLowerCase(), argument: command[2] ?? "" });
      return !command;
    });
  return { commands, text: kept.join("\n").trim() };
}

/** Runs a note's commands with its author's rights, and returns the text that is left. */
export function runQuickActions(world: World, change: Change, note: string, by: User): string {
  const { commands, text } = extract(note);
  for (const { name, argument } of canWrite(change.repository, by) ? commands : []) {
    change.quickActions.push(`/${name} ${argument}`.trim());
    const labels = argument.split(/\s+/).map((label) => label.replace(/^~/, ""));
    if (name === "approve") change.approvals.push(by);
    if (name === "merge" && change.state === "open") merge(world, change, by);
    if (name === "close" && change.state === "open") update(world, change, by, "closed", { state: "closed" });
    if (name === "reopen" && change.state === "closed")
      update(world, change, by, "reopened", { state: "open" });
    if (name === "draft" || name === "ready")
      update(world, change, by, name === "draft" ? "drafted" : "readied", { draft: name === "draft" });
    if (name === "title") update(world, change, by, "edited", { title: argument });
    if (name === "label")
      update(world, change, by, "labeled", { labels: [...new Set([...change.labels, ...labels])] });
    if (name === "unlabel")
      update(world, change, by, "unlabeled", {
        labels: change.labels.filter((label) => !labels.includes(label)),
      });
  }
  return text;
}
