import { asRejection } from "@riffle/engine/policy/feedback";
import { asSuppression, isInForce, isRetired, type MemoryEntry } from "@riffle/engine/policy/memory";
import type { Command } from "commander";
import { textOrJson } from "../options.ts";
import { say, sayJson, sayLine } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";

export interface ListOptions {
  all?: boolean;
  output: string;
}

export function withListOptions(command: Command): Command {
  return command.option("--all", "also those that have expired or were removed").addOption(textOrJson());
}

function facts(entry: MemoryEntry, now: Date): unknown[] {
  const { type, status = "active", expiresAt, metadata } = entry;
  const suppression = asSuppression(entry);
  const feedback = suppression ? undefined : asRejection(entry);
  return [
    suppression ? `${suppression.fingerprint} ${suppression.feedbackType}, scope ${suppression.scope}` : type,
    feedback && `${feedback.how}: ${feedback.title}`,
    feedback?.url,
    (suppression?.files ?? metadata.relatedFiles)?.join(", "),
    metadata.author && `by ${metadata.author}`,
    expiresAt && `${Date.parse(expiresAt) > now.getTime() ? "until" : "expired"} ${expiresAt.slice(0, 10)}`,
    isRetired(entry) && (status === "active" ? "inactive" : status),
  ];
}

export function printEntries(entries: readonly MemoryEntry[], { all, output }: ListOptions) {
  const now = new Date();
  const shown = entries.filter((entry) => all || isInForce(entry, now));
  if (output === "json") return sayJson({ version: "1", entries: shown });
  for (const entry of shown) {
    sayLine([entry.id, ...facts(entry, now)].filter(Boolean).join(" · "));
    if (entry.content) say(`  ${printableLine(entry.content)}`);
  }
  const hidden = entries.length - shown.length;
  if (hidden > 0) say(`${hidden} no longer in force: --all shows them.`);
  else if (shown.length === 0) say("There are no entries.");
}
