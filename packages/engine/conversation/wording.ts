import type { FindingIdentity } from "../artifact/finding.ts";
import { PRIORITY } from "../artifact/finding.ts";
import { hides, type MemoryEntry, type Scope, subsystemOf } from "../policy/memory.ts";
import { code } from "../render/neutralize.ts";
import type { Dismiss } from "./commands.ts";

export const HELP = `Members with write access can start a line with:

| Command | Effect |
|---|---|
| \`/riffle review [focus]\` | Reviews what has not been reviewed yet. With a focus, reads the change again with that in mind |
| \`/riffle full review [focus]\` | Reviews the whole change afresh |
| \`/riffle pause\`, \`/riffle resume\` | Stops and restarts the reviews of this change |
| \`/riffle dismiss [type] [why]\` | Dismisses this thread's finding, also for later changes. Elsewhere, put its fingerprint first |
| \`/riffle remember <convention>\` | Tells later reviews of a convention |
| \`/riffle forget <id>\` | Takes back a dismissal or a convention |
| \`/riffle ask <question>\` | Answers from the code. On a line, it knows that line and its thread |
| \`/riffle describe [wishes]\` | Proposes a title and a description |
| \`/riffle override <why>\` | Lifts the gate for this commit. Maintainers only |
| \`/riffle help\` | Shows this |

The types are \`false_positive\`, \`wont_fix\`, \`not_relevant\`, \`duplicate\` and \`accepted_risk\`. Only the last hides a P1 or P2 finding in later changes. \`dismiss\` and \`remember\` take \`--scope file|subsystem|global\` and \`--expires 30d\`, and \`remember\` takes \`--files a,b\`.`;

function where(scope: Scope, files: readonly string[]): string {
  if (scope === "global" || files.length === 0) return "anywhere in the repository";
  const places = scope === "file" ? files : files.map((file) => `${subsystemOf(file) || "."}/`);
  return `in ${[...new Set(places)].map((place) => code(place)).join(", ")}`;
}

const until = ({ expiresAt }: MemoryEntry) => (expiresAt ? ` until ${expiresAt.slice(0, 10)}` : "");
const undo = ({ id }: MemoryEntry) => `\`/riffle forget ${id}\` takes that back.`;

export function remembered(entry: MemoryEntry, scope: Scope): string {
  const place = where(scope, entry.metadata.relatedFiles ?? []);
  return `Remembered for reviews of changes ${place}${until(entry)}. ${undo(entry)}`;
}

export const MASKED_DISMISSAL =
  "Dismissed for this change only: the finding holds a masked secret, and a later one could be a different secret.";

export const UNPLACED_DISMISSAL =
  "Dismissed for this change only: the finding has no lines by which a later change could be known to repeat it.";

export function withdrawn({ fingerprint, severity }: FindingIdentity): string {
  const type = hides("false_positive", severity) ? "false_positive" : "accepted_risk";
  return `That holds for this change only. To hide it in later ones: \`/riffle dismiss ${fingerprint} ${type} <why>\`.`;
}

export function dismissed(
  { feedbackType, scope = "file" }: Dismiss,
  { fingerprint, severity, path, otherPlaces }: FindingIdentity,
  entry: MemoryEntry,
  suppressionEnabled: boolean,
  isGated: boolean,
): string {
  const opening = `Dismissed as \`${feedbackType}\``;
  if (!suppressionEnabled)
    return `${opening} for this change. It is recorded as \`${entry.id}\`, and hides nothing later while \`memory.suppressionEnabled\` is false.`;
  if (!hides(feedbackType, severity))
    return `${opening} for this change only, and recorded as \`${entry.id}\`. A ${PRIORITY[severity]} (${severity}) finding is hidden in later changes only as \`accepted_risk\`: \`/riffle dismiss ${fingerprint} accepted_risk <why>\`.`;
  const limits = [
    isGated && " It fails the gate, so it still shows in your own changes.",
    otherPlaces.length > 0 && " Its other places are dismissed for this change only.",
  ];
  return `${opening}. Later changes will not show it ${where(scope, [path])}${until(entry)}.${limits.filter(Boolean).join("")} ${undo(entry)}`;
}
