import type { EarlierFinding } from "../artifact/finding.ts";
import { showFor } from "../attachments/show.ts";
import { type Listing, listFile, pathsOf, printRange, shownLines } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { surroundingsOf } from "../context/surroundings.ts";
import { fenced } from "../gateway/fence.ts";
import { triage } from "../plan/triage.ts";
import type { ReviewRequest } from "../review-request.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { carryPlaces } from "../tracking/carry.ts";

const LISTING_TOKENS = 12_000;
const MAX_LISTED_FILES = 30;
const MAX_OTHER_FINDINGS = 30;
const LINES_AROUND = 30;

/** A thread is about its finding's file. A question elsewhere gets the files that it names, then any that fit. */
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
    const listing = listFile(code, file, await surroundingsOf(file));
    if (listing.tokens > room) continue;
    shown.push(listing);
    room -= listing.tokens;
  }
  return shown;
}

async function describe(finding: EarlierFinding, code: MaskedCode) {
  const [[carried] = []] = await carryPlaces([{ ...finding, places: [finding] }], code);
  const place = carried?.code === "gone" ? undefined : carried;
  const now =
    place &&
    printRange(code.lines(place.path), {
      startLine: place.line - LINES_AROUND,
      endLine: place.endLine + LINES_AROUND,
    });
  const text = [
    `${finding.path}:${finding.line} (${finding.severity}) ${finding.title}`,
    `It is about${finding.side === "old" ? " removing" : ""}${carried?.code === "intact" ? "" : " this code, since changed"}:`,
    clip(finding.evidence, 1000),
    now ? `The file now:\n${now}` : "The file is gone.",
  ];
  return { path: place?.path ?? finding.path, text: fenced("Your finding", text.join("\n")) };
}

/** The code at the head that a conversation is about, masked, and which of its lines that shows. */
export async function showTopic(
  said: string,
  finding: EarlierFinding | undefined,
  request: ReviewRequest,
  code: MaskedCode,
) {
  const about = finding && (await describe(finding, code));
  const listed = await listings(said, about?.path, request, code);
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
