import type { IntentReport } from "../artifact/artifact.ts";
import type { Change } from "../change/change.ts";
import { clip } from "../text/lines.ts";
import { describeIntent } from "./describe.ts";
import { INTENT_FOLDER, intentPaths } from "./document.ts";
import { isStale } from "./hunks.ts";
import { parseIntent } from "./parse.ts";

const MAX_PROMPT_CHARS = 6000;
const MAX_POINTS = 10;
const MAX_POINT_CHARS = 300;

export interface Intent {
  /** The author's own account: untrusted. */
  text: string;
  report: Omit<IntentReport, "contradictions">;
}

/**
 * The valid Intent Document that the change adds or edits. The change already holds its text, so nothing is
 * fetched. `mask` runs before anything is cut, since half a secret is no longer recognized.
 */
export function readIntent(change: Change, mask: (text: string) => string): Intent | undefined {
  const documents = change.files.filter(
    ({ path, status, kind }) =>
      path.startsWith(INTENT_FOLDER) && path.endsWith(".json") && status !== "removed" && kind === "text",
  );
  const own = documents.filter(({ path }) => change.branch && intentPaths(change.branch).includes(path));
  for (const { path, newLines } of own.length > 0 ? own : documents) {
    const document = parseIntent(newLines.join("\n"));
    if (!("version" in document)) continue;
    const stale = isStale(document, change);
    const warning = stale ? "The code has changed since this was written.\n\n" : "";
    const points = (all: string[]) =>
      all.slice(0, MAX_POINTS).map((point) => clip(mask(point), MAX_POINT_CHARS));
    return {
      text: clip(warning + mask(describeIntent(document)), MAX_PROMPT_CHARS),
      report: {
        path,
        stale,
        assumptions: points(document.assumptions),
        unverified: points(document.unverified),
      },
    };
  }
  return undefined;
}
