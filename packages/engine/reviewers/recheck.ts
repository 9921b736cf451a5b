import * as z from "zod";
import { carryLine } from "../change/carry-line.ts";
import type { MaskedCode } from "../findings/code.ts";
import { Recheck } from "../findings/outcome.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { fileTable } from "../plan/file-table.ts";
import { listFile, printRange } from "../plan/listing.ts";
import type { DueRecheck } from "../plan/rechecks.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { oneForEach, text } from "./answer-fields.ts";
import { RECHECK_TASK, SYSTEM } from "./instructions.ts";

const Answer = z.object({
  id: z.string(),
  reason: text,
  state: Recheck.shape.state,
});

const FINDINGS_PER_CALL = 12;
const LINES_AROUND = 12;
const MAX_PATCH_TOKENS = 16_000;

function describe(id: string, { earlier, place, intact }: DueRecheck, code: MaskedCode): string {
  const hunks = (place.side === "old" && code.file(place.path)?.hunks) || [];
  const now = printRange(code.lines(place.path), {
    startLine: carryLine(hunks, place.line, "start") - LINES_AROUND,
    endLine: carryLine(hunks, place.endLine, "end") + LINES_AROUND,
  });
  const quoted =
    place.side === "old"
      ? "It was about removing"
      : intact
        ? "It is about"
        : "It was about this code, since changed";
  const where = code.file(place.path) ? "The file now" : "The file now, which the change does not touch";
  return `## ${id} ${place.path}:${place.line} ${earlier.title}\n${clip(earlier.explanation ?? "", 600)}\n${quoted}:\n${clip(earlier.evidence, 600)}\n${where}:\n${now}`;
}

/** The findings' own files first, then the others that bear on them, for as long as they fit. */
function patches(due: readonly DueRecheck[], code: MaskedCode): string {
  const own = due.flatMap(({ place, changed }) => changed.filter(({ path }) => path === place.path));
  const shown: string[] = [];
  let room = MAX_PATCH_TOKENS;
  for (const file of new Set([...own, ...due.flatMap(({ changed }) => changed)])) {
    const listing = room > 0 ? listFile(code, file) : undefined;
    if (!listing || listing.tokens > room) continue;
    shown.push(listing.text);
    room -= listing.tokens;
  }
  return shown.join("\n\n");
}

export interface Rechecked {
  answers: Map<string, Recheck>;
  /** By path: why a finding there could not be checked. */
  failures: Map<string, string>;
}

/** Asks whether earlier findings still hold. Only such an answer, never silence, resolves a model's finding. */
export async function recheck(
  due: readonly DueRecheck[],
  code: MaskedCode,
  gateway: Gateway,
): Promise<Rechecked> {
  const rechecked: Rechecked = { answers: new Map(), failures: new Map() };
  const ask = async (batch: readonly DueRecheck[]): Promise<unknown> => {
    const inHalves = () =>
      Promise.all([ask(batch.slice(0, batch.length >> 1)), ask(batch.slice(batch.length >> 1))]);
    if (batch.length > FINDINGS_PER_CALL) return inHalves();
    const byId = new Map(batch.map((finding, index) => [`F${index + 1}`, finding]));
    const reply = await gateway.ask({
      purpose: "recheck",
      model: "verifier",
      system: SYSTEM,
      shared: fenced("Every changed file", fileTable(code.change.files)),
      prompt: paragraphs(
        fenced("Patches against the target branch that are new since the last check", patches(batch, code)),
        fenced("Findings", [...byId].map(([id, finding]) => describe(id, finding, code)).join("\n")),
        RECHECK_TASK,
      ),
      schema: z.object({ rechecks: oneForEach([...byId.keys()], Answer) }),
    });
    if ("failure" in reply) {
      if (reply.failure === "too-large" && batch.length > 1) return inHalves();
      for (const { place } of batch)
        rechecked.failures.set(place.path, `an earlier finding was not re-checked: ${reply.reason}`);
      return;
    }
    for (const { id, state, reason } of reply.value.rechecks) {
      const fingerprint = byId.get(id)?.earlier.fingerprint;
      if (fingerprint) rechecked.answers.set(fingerprint, { state, reason });
    }
  };
  if (due.length > 0) await ask(due);
  return rechecked;
}
