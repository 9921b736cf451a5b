import type { EarlierFinding, QuotedPlace } from "../artifact/finding.ts";
import { showFor } from "../attachments/show.ts";
import { type Listing, listFile, pathsOf, printRange, shownLines } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { surroundingsOf } from "../context/surroundings.ts";
import { fenced } from "../gateway/fence.ts";
import type { ThreadPlace } from "../lifecycle/discussion.ts";
import { triage } from "../plan/triage.ts";
import type { ReviewRequest } from "../review-request.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { carryPlaces } from "../tracking/carry.ts";

export interface Topic {
  /** What a member has just written. */
  message: string;
  /** The thread's finding, if it is one of Riffle's. */
  finding: EarlierFinding | undefined;
  /** Where the thread stands. */
  place?: ThreadPlace | undefined;
}

const LISTING_TOKENS = 12_000;
const MAX_LISTED_FILES = 30;
const MAX_OTHER_FINDINGS = 30;
const LINES_AROUND = 30;

/** A thread is about its file. A question elsewhere gets the files that it names, then any that fit. */
async function listings(
  said: string,
  path: string | undefined,
  request: ReviewRequest,
  code: MaskedCode,
): Promise<Listing[]> {
  const { reviewable } = await triage(code, request.policy, request.trustedCommit);
  const own = reviewable.filter((file) => file.path === path);
  const named = reviewable.filter((file) => said.includes(file.path.replace(/.*\//, "")));
  const files = [...new Set([...own, ...named, ...(path ? [] : reviewable)])];
  const shown: Listing[] = [];
  let room = LISTING_TOKENS;
  for (const file of files.slice(0, MAX_LISTED_FILES)) {
    const listing = listFile(code, file, await surroundingsOf(file, code.snapshot));
    if (listing.tokens > room) continue;
    shown.push(listing);
    room -= listing.tokens;
  }
  return shown;
}

/** Lines as they were when someone wrote about them, and what stands there now. */
async function showPlace(heading: string, then: QuotedPlace, commit: string, code: MaskedCode) {
  const [[carried] = []] = await carryPlaces([{ places: [then], commit, standing: "open" }], code);
  const place = carried?.code === "gone" ? undefined : carried;
  const around =
    place &&
    printRange(code.lines(place.path, place.side), {
      startLine: place.line - LINES_AROUND,
      endLine: place.endLine + LINES_AROUND,
    });
  const isThere = place && place.code !== "edited";
  const text = [
    `${(place ?? then).path}:${(place ?? then).line} ${then.title}`.trim(),
    `It is about${then.side === "old" ? " removing" : ""} this code${isThere ? "" : ", since changed"}:`,
    clip(then.evidence, 1000),
    around
      ? `The file ${then.side === "old" ? "before the change" : "now"}:\n${around}`
      : "The file is gone.",
  ];
  return { path: (place ?? then).path, text: fenced(heading, text.join("\n")) };
}

async function showSubject({ finding, place }: Topic, code: MaskedCode) {
  if (finding) {
    const title = `(${finding.severity}) ${finding.title}`;
    return showPlace("Your finding", { ...finding, title }, finding.commit, code);
  }
  if (!place) return undefined;
  const { path, side, line: endLine, startLine, commit = code.change.head } = place;
  if (!endLine) return { path, text: fenced("The file that this thread is on", path) };
  const lines = { path, side, line: Math.min(startLine ?? endLine, endLine), endLine };
  await code.load([path]);
  const evidence = await code.evidenceAt(commit, lines);
  return showPlace("The lines that this thread is on", { ...lines, title: "", evidence }, commit, code);
}

/** The code at the head that a conversation is about, masked, and which of its lines that shows. */
export async function showTopic(topic: Topic, request: ReviewRequest, code: MaskedCode) {
  const { message, finding } = topic;
  const about = await showSubject(topic, code);
  const listed = await listings(message, about?.path, request, code);
  const others = request.earlier
    .slice(0, finding ? 0 : MAX_OTHER_FINDINGS)
    .map(
      ({ path, line, severity, title, standing }) => `${path}:${line} (${severity}, ${standing}) ${title}`,
    );
  return {
    shown: shownLines(listed),
    text: paragraphs(
      fenced("Changed code", listed.map(({ text }) => text).join("\n\n")),
      showFor(code.attachments, pathsOf(listed)),
      fenced("Your findings so far", others.join("\n")),
      about?.text,
    ),
  };
}
