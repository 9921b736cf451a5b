import { Raised } from "../artifact/attachments.ts";
import type { Place } from "../artifact/finding.ts";
import { fenced } from "../gateway/fence.ts";
import { wordsOf } from "../text/similarity.ts";
import type { Attached, Attachments } from "./attach.ts";
import { describe } from "./show.ts";

const NEARBY_LINES = 5;

/** A comment can be about any line of its file, or of any file if it has none. An annotation is about its own. */
function mayBeAbout({ kind, path, line = 0 }: Attached, place: Place): boolean {
  if (kind === "comment") return path === undefined || path === place.path;
  const isNear = place.line - NEARBY_LINES <= line && line <= place.endLine + NEARBY_LINES;
  return kind === "annotation" && path === place.path && isNear;
}

/** The remarks of people and of CI that some candidates may repeat, for the verifier to rule on. */
export function remarksOn({ items }: Attachments, candidates: readonly Place[]) {
  const near = items.filter((item) => candidates.some((place) => mayBeAbout(item, place)));
  const byId = new Map(near.map((item, index) => [`R${index + 1}`, item]));
  const rows = [...byId].map(([id, item]) => `## ${id} ${describe(item)}`);
  return {
    text:
      rows.length > 0 &&
      `${fenced("Remarks by others", rows.join("\n"))}\nAdd to each verdict "raisedIn": the id of a remark that already points out that very defect, else null. A remark changes no verdict and no severity.`,
    raisedIn(id: string, place: Place): Raised | undefined {
      const remark = byId.get(id.trim().toUpperCase());
      return remark && mayBeAbout(remark, place) ? Raised.parse(remark) : undefined;
    },
  };
}

/** A model-free check has no verifier. A remark repeats its finding if it stands on its lines and shares its words. */
export function withRaised<Found extends Place & { title: string }>(
  { items }: Attachments,
  all: readonly Found[],
) {
  return all.map((found) => {
    const words = wordsOf(found.title);
    const remark = items.find(
      ({ path, line = 0, text }) =>
        path === found.path &&
        found.line <= line &&
        line <= found.endLine &&
        [...wordsOf(text)].filter((word) => words.has(word)).length >= 2,
    );
    return remark ? { ...found, raised: Raised.parse(remark) } : found;
  });
}
