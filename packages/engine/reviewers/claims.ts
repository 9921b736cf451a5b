import * as z from "zod";
import { Category, MODEL_SOURCE } from "../artifact/finding.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { squeeze } from "../code/quote.ts";
import { Entries, Words, wordAmong } from "../inquiry/fields.ts";
import type { Guidance } from "../policy/guidance.ts";
import { hasMask } from "../redaction/secrets.ts";
import { safeReplacement } from "../suggestions/replacement.ts";
import { clip } from "../text/lines.ts";
import type { Candidate } from "../tracking/candidate.ts";
import { MAX_PROSE, MAX_TITLE, severityIn } from "./answer.ts";
import { fileMeant, ground, groundProof, Quotation } from "./ground.ts";

/** What a model says it found, read as far as it can be. Whatever is missing shows when it is grounded. */
const Claim = Quotation.extend({
  title: Words,
  explanation: Words,
  impact: Words,
  suggestion: Words,
  replacement: Words,
  severity: Words,
  category: Words,
  rule: Words,
  proof: Entries,
  corrects: Words,
});
export type Claim = z.infer<typeof Claim>;

/** Models without strict schemas rename fields, or give a sentence in place of an object. */
export function readClaim(entry: unknown): Claim {
  const fields = z.record(z.string(), z.unknown()).safeParse(entry).data ?? { title: entry };
  const { file, code, description, message, priority } = fields;
  return Claim.parse({
    path: file,
    quote: code,
    explanation: description ?? message,
    severity: priority,
    ...fields,
  });
}

export interface Grounding {
  roles: string[];
  /** The files that the model was given to review. */
  paths: readonly string[];
  guidance: Guidance;
  code: MaskedCode;
}

export interface Grounded {
  /** Absent when the claim's file or meaning is not clear. With a `fault`, it is the best that can be made of it. */
  candidate?: Candidate | undefined;
  /** What the model should put right. */
  fault?: string | undefined;
}

/** Only a rule or skill that the model was really given can be cited. */
function citation(
  name: string,
  { rules, houseRules, skills, memory }: Guidance,
): Pick<Candidate, "rule" | "skill"> {
  if (!name) return {};
  const names = [...rules, ...houseRules].map((rule) => rule.name).concat(memory.map(({ id }) => id));
  const cites = (given: string) => name.includes(given) || given.endsWith(`/${name}`);
  return {
    rule: names.find((given) => given === name) ?? names.find(cites),
    skill: skills.find(({ id }) => id === name)?.id,
  };
}

/** A claim whose quote is not found stands for its file alone: it has no evidence, and gets no anchor. */
export async function groundClaim(
  claim: Claim,
  { roles, paths, guidance, code }: Grounding,
): Promise<Grounded> {
  const title = clip((claim.title || claim.explanation || claim.impact).trim(), MAX_TITLE);
  if (!title) return { fault: "it does not say what is wrong" };
  const found = await ground(code, claim, paths);
  const path =
    found?.path ?? fileMeant(code, claim.path) ?? (!claim.path && paths.length === 1 ? paths[0] : undefined);
  if (!path) return { fault: "neither its file nor its quote was found" };

  const line = Math.max(
    1,
    Math.min(claim.line ?? code.file(path)?.hunks[0]?.newStart ?? 1, code.lines(path).length),
  );
  const { quote, ...place } = found ?? { path, side: "new" as const, line, endLine: line, quote: "" };
  const evidence = found ? code.evidence(place) : "";
  const replacesWholeLines =
    found?.side === "new" && squeeze(quote) === squeeze(evidence) && !hasMask(evidence);
  const severity = severityIn(claim.severity);
  const candidate: Candidate = {
    ...place,
    ...citation(claim.rule, guidance),
    title,
    evidence,
    added: found && code.adds(place),
    explanation: clip(claim.explanation, MAX_PROSE),
    impact: clip(claim.impact, MAX_PROSE),
    suggestion: clip(claim.suggestion, MAX_PROSE),
    replacement:
      replacesWholeLines && claim.replacement
        ? await safeReplacement({ ...place, lines: code.unmaskedLines(path), replacement: claim.replacement })
        : undefined,
    proof: await groundProof(code, claim.proof),
    // The verifier rates it again. Until then, an unrated claim must not pass for a slight one.
    severity: severity ?? "major",
    category: wordAmong(Category.options, claim.category) ?? "correctness",
    reviewers: roles,
    source: MODEL_SOURCE,
    origin: roles.join(),
    reason: "",
  };
  return {
    candidate,
    fault: found ? (severity ? undefined : "it has no severity") : "its quote is not in the file",
  };
}
