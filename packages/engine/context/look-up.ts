import type { Mask } from "../redaction/redactor.ts";
import { clip } from "../text/lines.ts";
import { joinPath } from "../text/paths.ts";
import type { Snapshot } from "./index/snapshot.ts";
import { definition, type Found, type Place, read, search, usages } from "./look-up-kinds.ts";
import { Selection, type Shown } from "./selection.ts";
import type { Snippet } from "./snippet.ts";
import { openingOf } from "./structure/boundaries.ts";
import { sourcesOf } from "./structure/sources.ts";

export interface LookUp {
  kind: keyof typeof KINDS;
  path: string | null;
  query: string | null;
  startLine: number | null;
  endLine: number | null;
}

interface LookUpRequest {
  snapshot: Snapshot;
  lookUps: readonly LookUp[];
  /** Lines that the prompt holds already. */
  shown: Shown;
  /** For the snippets, as `formatSnippets` writes them. */
  maxTokens: number;
  mask: Mask;
}

const KINDS = { read, definition, usages, search };
const MAX_QUERY_CHARS = 300;
/** Long results are taken in steps of this many lines, so that every look-up gets its turn. */
const STEP_LINES = 12;

interface Answer extends Found {
  lookUp: LookUp;
  /** What is still to be sent, next first. */
  pending: Place[];
  alreadyShown: boolean;
  tokens: number;
}

async function ask(snapshot: Snapshot, lookUp: LookUp, selection: Selection): Promise<Answer> {
  const [path, query] = [joinPath(lookUp.path?.trim() ?? ""), lookUp.query?.trim() ?? ""];
  const whole = (line: number | null) => line && Math.trunc(line);
  const lines = { startLine: whole(lookUp.startLine) || null, endLine: whole(lookUp.endLine) || null };
  const isValid =
    lookUp.kind === "read"
      ? lookUp.path !== null
      : query !== "" && query.length <= MAX_QUERY_CHARS && !query.includes("\n");
  const found: Found = isValid
    ? await KINDS[lookUp.kind]({
        sources: sourcesOf(snapshot),
        path,
        query,
        ...lines,
        maskedLines: selection.maskedLines,
      })
    : {
        places: [],
        note: `not run: it needs ${lookUp.kind === "read" ? "a path" : `a query of one line, up to ${MAX_QUERY_CHARS} characters`}`,
      };
  const pending = found.places.filter((place) => selection.missing(place).length > 0);
  return {
    ...found,
    lookUp,
    pending,
    alreadyShown: found.places.length > 0 && pending.length === 0,
    tokens: 0,
  };
}

/** Whichever look-up has had the least goes next, so what one does not need passes to the others. */
function share(answers: Answer[], selection: Selection, maxTokens: number): void {
  let left = maxTokens;
  const open = new Set(answers.filter(({ pending }) => pending.length > 0));
  while (open.size > 0) {
    const answer = [...open].reduce((least, other) => (other.tokens < least.tokens ? other : least));
    const [place] = answer.pending;
    const [next] = place ? selection.missing(place) : [];
    if (place && next) {
      const step = openingOf(place.source, next, STEP_LINES);
      const pick = {
        ...place,
        ...step,
        continuesTo: place.endLine,
        signal: "symbolUsage",
        strength: 1,
        score: 1,
      } as const;
      const taken = selection.offer({ ...pick, serves: [] }, ({ tokens }) => {
        if (tokens > left) return false;
        left -= tokens;
        answer.tokens += tokens;
        return true;
      });
      if (taken) answer.pending[0] = { ...place, startLine: step.endLine + 1 };
      else open.delete(answer);
    } else if (!answer.pending.shift()) open.delete(answer);
  }
}

function noteOn({ lookUp, places, pending, note, alreadyShown }: Answer, { complete }: Snapshot): string[] {
  const next = pending
    .slice(0, 8)
    .map(({ source, startLine, endLine }) => `${source.path}:${startLine}-${endLine}`);
  const parts = [
    places.length === 0 && !note && "nothing found",
    places.length === 0 && !complete && "the index is incomplete, so absence proves nothing",
    alreadyShown && "already shown",
    pending.length > 0 &&
      `cut for room, ${pending.length} of ${places.length} results not shown in full (${next.join(", ")})`,
    note,
  ].filter(Boolean);
  const subject = clip((lookUp.kind === "read" ? lookUp.path : lookUp.query) ?? "", 120);
  return parts.length > 0 ? [`${lookUp.kind} ${JSON.stringify(subject)}: ${parts.join("; ")}.`] : [];
}

/** Answers a reviewer's questions about the repository. A look-up with no note was answered in full. */
export async function answerLookUps(
  request: LookUpRequest,
): Promise<{ snippets: Snippet[]; notes: string[] }> {
  const { snapshot, shown, maxTokens, mask } = request;
  const selection = new Selection(shown, mask);
  const answers = await Promise.all(request.lookUps.map((lookUp) => ask(snapshot, lookUp, selection)));
  share(answers, selection, maxTokens);
  const notes = answers.flatMap((answer) => noteOn(answer, snapshot));
  return { snippets: selection.snippets, notes: notes.map((note) => mask(note)) };
}
