import type { Change } from "../change/change.ts";
import { digest } from "../text/digest.ts";
import type { IntentDocument, IntentDraft } from "./document.ts";
import { changeDigest, describedFiles, nameHunks } from "./hunks.ts";
import { type Exchange, interviewProblems } from "./interview.ts";

const MAX_LISTED = 30;

export interface Submission {
  draft: IntentDraft;
  interview: readonly Exchange[];
  /** The change as it is now. */
  change: Change;
  branch: string;
  /** `exactDigest` of the change that the Reviewer read. */
  reviewedDigest: string;
  /** How many house-rule files were not handed to the Reviewer in full. */
  unreadRules: number;
  holdsSecret(text: string): boolean;
}

/** Hunk ids hold for as long as this does. */
export function exactDigest(change: Change): string {
  return digest(describedFiles(change).map(({ path, oldPath, kind, hunks }) => [path, oldPath, kind, hunks]));
}

/** Nothing here reads a house rule's text, so no rule can waive a check. */
export function checkSubmission(
  submission: Submission,
): { document: IntentDocument } | { problems: string[] } {
  const { draft, interview, change, branch, unreadRules } = submission;
  const fresh = submission.reviewedDigest === exactDigest(change);
  const hunks = new Map(nameHunks(change).map(({ file: _, hunk: __, ...place }) => [place.id, place]));
  const toured = new Set(draft.tour.flatMap((stop) => stop.hunks));
  const missed = [...hunks.values()]
    .filter(({ id }) => !toured.has(id))
    .map(({ id, path }) => `${id} (${path})`);
  const problems = [
    ...(fresh
      ? [
          ...listing("The tour leaves out", missed),
          ...listing(
            "The tour names hunks that do not exist:",
            [...toured].filter((id) => !hunks.has(id)),
          ),
        ]
      : ["The document is stale: the code has changed since the diff was computed."]),
    ...(hunks.size === 0 ? ["There is no change to describe."] : []),
    ...(unreadRules > 0 ? [`House-rule files that were not fetched: ${unreadRules}.`] : []),
    ...interviewProblems(interview),
    ...listing("Remove the secret from", secretPlaces({ ...draft, interview }, submission.holdsSecret)),
  ];
  if (problems.length > 0) return { problems };
  return {
    document: {
      version: 1,
      branch,
      changeDigest: changeDigest(change),
      ...draft,
      tour: draft.tour.map((stop) => ({ ...stop, hunks: stop.hunks.flatMap((id) => hunks.get(id) ?? []) })),
      interview: interview.map(({ id: _, answer = "", ...question }) => ({ ...question, answer })),
    },
  };
}

function listing(opening: string, items: string[]): string[] {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : "";
  return items.length > 0 ? [`${opening} ${items.slice(0, MAX_LISTED).join(", ")}${more}.`] : [];
}

function secretPlaces(
  value: unknown,
  holdsSecret: Submission["holdsSecret"],
  place: string[] = [],
): string[] {
  if (typeof value === "string") return holdsSecret(value) ? [place.join(".")] : [];
  return Object.entries(value ?? {}).flatMap(([key, item]) =>
    secretPlaces(item, holdsSecret, [...place, key]),
  );
}
