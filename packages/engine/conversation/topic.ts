import type { EarlierFinding } from "../artifact/finding.ts";
import { surroundingsOf } from "../context/surroundings.ts";
import { carryFindings } from "../findings/carry.ts";
import { fenced } from "../gateway/fence.ts";
import { type Listing, listFile, printRange, shownLines } from "../plan/listing.ts";
import { triage } from "../plan/triage.ts";
import type { Run } from "../run/run.ts";
import { clip, paragraphs } from "../text/lines.ts";

const LISTING_TOKENS = 12_000;
const MAX_LISTED_FILES = 30;
const MAX_OTHER_FINDINGS = 30;
const LINES_AROUND = 30;

/** A thread is about its finding's file. A question elsewhere gets the files that it names, then any that fit. */
async function listings({ code, policy }: Run, said: string, path: string | undefined): Promise<Listing[]> {
  const { reviewable } = triage(code, policy);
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

async function describe({ code, ports }: Run, finding: EarlierFinding) {
  const [carried] = await carryFindings([finding], code, ports.repository);
  const place = carried?.place;
  const now =
    place &&
    printRange(code.lines(place.path), {
      startLine: place.line - LINES_AROUND,
      endLine: place.endLine + LINES_AROUND,
    });
  const text = [
    `${finding.path}:${finding.line} (${finding.severity}) ${finding.title}`,
    `It is about${finding.side === "old" ? " removing" : ""}${carried?.intact ? "" : " this code, since changed"}:`,
    clip(finding.evidence, 1000),
    now ? `The file now:\n${now}` : "The file is gone.",
  ];
  return { path: place?.path ?? finding.path, text: fenced("Your finding", text.join("\n")) };
}

/** The code at the head that a conversation is about, masked, and which of its lines that shows. */
export async function showTopic(run: Run, said: string, finding: EarlierFinding | undefined) {
  const about = finding && (await describe(run, finding));
  const listed = await listings(run, said, about?.path);
  const others = run.request.earlier
    .slice(0, finding ? 0 : MAX_OTHER_FINDINGS)
    .map(
      ({ path, line, severity, title, standing }) => `${path}:${line} (${severity}, ${standing}) ${title}`,
    );
  return {
    shown: shownLines(listed),
    text: paragraphs(
      fenced("Changed code", listed.map(({ text }) => text).join("\n\n")),
      fenced("Your findings so far", others.join("\n")),
      about?.text,
    ),
  };
}
