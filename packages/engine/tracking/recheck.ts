import * as z from "zod";
import { isSerious, MODEL_SOURCE } from "../artifact/finding.ts";
import { showFor, showShared } from "../attachments/show.ts";
import type { ChangedFile } from "../change/change.ts";
import { carryLine } from "../change/hunks.ts";
import { fileTable } from "../code/file-table.ts";
import { listFile, printRange } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { Entries, Words, wordAmong } from "../inquiry/fields.ts";
import { inquire, SYSTEM } from "../inquiry/inquire.ts";
import { LOOK_UP_KEY, LookUpShape } from "../inquiry/look-ups.ts";
import { Rulings } from "../inquiry/rulings.ts";
import { Recheck, type Verdict } from "../reuse/memo.ts";
import { bearingOn, patchEntry } from "../reuse/verdicts.ts";
import { clip, paragraphs } from "../text/lines.ts";
import type { TrackedPlace } from "./carry.ts";
import type { TrackedFinding } from "./tracked.ts";

const TASK = `# Task
These findings were raised on an earlier version of the change. Say whether each defect is still there, at its own place. "fixed" needs evidence in the code: the defect is mended, or the change no longer causes it. Code that was only moved or reworded is "present". Look up what decides it.
Answer: {"lookUps":[],"rechecks":[{"id","reason":"one sentence","state":"fixed"|"present"|"unsure"}]}, one for every finding.
${LOOK_UP_KEY}`;

const Shape = z.object({
  lookUps: z.array(LookUpShape),
  rechecks: z.array(z.object({ id: z.string(), reason: z.string(), state: Recheck.shape.state })),
});
const Answer = z.object({ lookUps: Entries, rechecks: Entries });

function readRecheck(entry: unknown): Recheck | undefined {
  const said = z.object({ state: Words, reason: Words }).safeParse(entry).data;
  const state = wordAmong(Recheck.shape.state.options, said?.state);
  return said && state && { state, reason: said.reason || `a re-check found it ${state}` };
}

const PLACES_PER_CALL = 12;
const LINES_AROUND = 8;
const MAX_PATCH_TOKENS = 16_000;
const REACH = { rounds: 2, tokens: 3000 };

/** One place of one finding, and the files that bear on it and have changed since it was last checked. */
type Item = { tracked: TrackedFinding; place: TrackedPlace; changed: readonly ChangedFile[] };

interface Rechecking {
  verdicts: Readonly<Record<string, Verdict>>;
  /** Every changed file that a model may read. */
  files: readonly ChangedFile[];
  /** Those that are reviewed again now. */
  pending: readonly ChangedFile[];
  code: MaskedCode;
  gateway: Gateway;
}

/** The places of an open finding that the push could have fixed, and of a fixed one that it could have brought back. */
function itemsOf(tracked: TrackedFinding, { verdicts, files, pending, code }: Rechecking): Item[] {
  const { finding, places, standing, posted } = tracked;
  const verdict = verdicts[finding.fingerprint];
  // A waived P1 or P2 stays in the summary until it is seen to be fixed.
  const mayBeMended =
    standing === "settled" && isSerious(finding.severity) && places.every((place) => place.code !== "intact");
  const isFollowed = standing === "open" || standing === "fixed" || mayBeMended;
  if (finding.source !== MODEL_SOURCE || !isFollowed) return [];
  const isPostedAtHead =
    posted?.commit === code.change.head && places.every((place) => place.code === "intact");
  if (!verdict && isPostedAtHead) return [];

  const bearing = bearingOn(finding.category, places, files, code);
  const changed = bearing.filter((file) => !verdict?.basis.includes(patchEntry(file)));
  const hasSameBasis = changed.length === 0 && bearing.length === verdict?.basis.length;
  const isReadAgain = pending.some(({ path }) => places.some((place) => place.path === path));
  if (hasSameBasis && !verdict.unanswered && !isReadAgain) return [];

  const mayRead = (path: string) =>
    code.file(path) ? files.some((file) => file.path === path) : code.snapshot.has(path);
  // A review that was never posted may have seen it return, and that verdict must not outlive the code.
  const mayStand = standing !== "fixed" || verdict?.state === "present";
  return places
    .filter(
      (place) => (place.code === "intact" || (place.code === "edited" && mayStand)) && mayRead(place.path),
    )
    .map((place) => ({ tracked, place, changed }));
}

function describe(id: string, { tracked, place }: Item, code: MaskedCode): string {
  const { path, side, evidence, title } = place;
  const hunks = (side === "old" && code.file(path)?.hunks) || [];
  const [line, endLine] = [carryLine(hunks, place.line, "start"), carryLine(hunks, place.endLine, "end")];
  const now = printRange(
    code.lines(path),
    { startLine: line - LINES_AROUND, endLine: endLine + LINES_AROUND },
    { line, endLine },
  );
  const about =
    side === "old"
      ? "It was about removing"
      : place.code === "intact"
        ? "It is about"
        : "It was about this code, since changed";
  return [
    `## ${id} ${path}:${place.line} ${title}`,
    clip(tracked.finding.explanation, 600),
    evidence ? `${about}:\n${clip(evidence, 600)}` : "Its lines are not known.",
    code.file(path) ? "The file now:" : "The file now, which the change does not touch:",
    now,
  ].join("\n");
}

/** The findings' own files first, then the others that bear on them, for as long as they fit. */
function patches(items: readonly Item[], code: MaskedCode): string {
  const own = items.flatMap(({ place, changed }) => changed.filter(({ path }) => path === place.path));
  const shown: string[] = [];
  let room = MAX_PATCH_TOKENS;
  for (const file of new Set([...own, ...items.flatMap(({ changed }) => changed)])) {
    const listing = room > 0 ? listFile(code, file) : undefined;
    if (!listing || listing.tokens > room) continue;
    shown.push(listing.text);
    room -= listing.tokens;
  }
  return shown.join("\n\n");
}

/** Each item's ruling, or why it has none. */
async function ask(items: readonly Item[], rechecking: Rechecking): Promise<(Recheck | string)[]> {
  const { code, gateway } = rechecking;
  const middle = Math.floor(items.length / 2);
  const halves = [items.slice(0, middle), items.slice(middle)];
  const inHalves = async () => (await Promise.all(halves.map((half) => ask(half, rechecking)))).flat();
  if (items.length > PLACES_PER_CALL) return inHalves();
  const idOf = (index: number) => `F${index + 1}`;
  const ids = items.map((_, index) => idOf(index));
  const rulings = new Rulings(ids, readRecheck);
  const task = paragraphs(
    fenced("Every changed file", fileTable(code.change.files)),
    fenced("Patches against the target branch that are new since the last check", patches(items, code)),
    showShared(code.attachments),
    showFor(
      code.attachments,
      items.map(({ place }) => place.path),
    ),
    fenced("Findings", items.map((item, index) => describe(idOf(index), item, code)).join("\n")),
    TASK,
  );
  const { failure, answers } = await inquire(
    {
      purpose: "recheck",
      model: "verifier",
      system: SYSTEM,
      schema: Answer,
      shape: Shape,
      start: [],
      task,
      reach: REACH,
      shown: new Map(),
      hear: ({ rechecks }, willLookUp) => rulings.hear(rechecks, willLookUp),
      fellShort: rulings.lacksAny,
    },
    code,
    gateway,
  );
  if (failure?.failure === "too-large" && answers === 0 && items.length > 1) return inHalves();
  return ids.map((id) => (failure ? failure.reason : (rulings.get(id) ?? "the model gave no ruling on it")));
}

export interface Rechecked {
  tracked: TrackedFinding[];
  /** The findings that could not be checked, each with a path and the reason. */
  failures: { fingerprint: string; path: string; reason: string }[];
}

/** Asks whether earlier findings still hold. Only such an answer, never silence, resolves a model's finding. */
export async function recheck(all: readonly TrackedFinding[], rechecking: Rechecking): Promise<Rechecked> {
  const items = all.flatMap((tracked) => itemsOf(tracked, rechecking));
  const rulings = items.length > 0 ? await ask(items, rechecking) : [];
  const failures: Rechecked["failures"] = [];
  const tracked = all.map((before): TrackedFinding => {
    const { fingerprint } = before.finding;
    const isDue = items.some((item) => item.tracked === before);
    const checked = (place: TrackedPlace): TrackedPlace => {
      const ruling = isDue
        ? rulings[items.findIndex((item) => item.place === place)]
        : rechecking.verdicts[fingerprint];
      if (typeof ruling !== "string") return { ...place, rechecked: ruling };
      failures.push({
        fingerprint,
        path: place.path,
        reason: `an earlier finding was not re-checked: ${ruling}`,
      });
      return place;
    };
    const [first, ...others] = before.places;
    return { ...before, places: [checked(first), ...others.map(checked)] };
  });
  return { tracked, failures };
}
