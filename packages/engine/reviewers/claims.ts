import type { CandidateRecord } from "../artifact/artifact.ts";
import { type Candidate, MODEL_SOURCE, recordOf } from "../findings/candidate.ts";
import type { MaskedCode } from "../findings/code.ts";
import { exactReplacement, ground } from "../findings/ground.ts";
import type { Pass } from "../plan/chunks.ts";
import { pathsOf } from "../plan/listing.ts";
import type { Guidance } from "../policy/guidance.ts";
import { clip } from "../text/lines.ts";
import { MAX_PROSE, MAX_TITLE } from "./answer-fields.ts";
import type { KnownFinding } from "./briefing.ts";
import type { Claim } from "./find.ts";

export interface Sifted {
  candidates: Candidate[];
  records: CandidateRecord[];
}

interface Grounding {
  pass: Pass;
  known: ReadonlyMap<string, KnownFinding>;
  guidance: Guidance;
  code: MaskedCode;
}

/** Only a rule or skill that the model was really given can be cited. */
function citation(
  name: string | null,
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

/** Turns what a model says into candidates, dropping those with no evidence in the code or no impact. */
export async function groundClaims(
  claims: readonly Claim[],
  { pass, known, guidance, code }: Grounding,
): Promise<Sifted> {
  await code.load(claims.map(({ path }) => path));
  const sifted: Sifted = { candidates: [], records: [] };
  for (const claim of claims) {
    const said = { ...claim, title: clip(claim.title.trim(), MAX_TITLE), reviewers: pass.roles };
    const place = ground(code, claim, pathsOf(pass.listings));
    if (!place || !said.title || !claim.impact.trim()) {
      sifted.records.push(
        recordOf(said, "dropped", place ? "it has no title or no impact" : "its quote is not in the file"),
      );
      continue;
    }
    const evidence = code.evidence(place);
    sifted.candidates.push({
      ...said,
      ...place,
      rule: undefined,
      ...citation(claim.rule, guidance),
      evidence,
      explanation: clip(claim.explanation, MAX_PROSE),
      impact: clip(claim.impact, MAX_PROSE),
      suggestion: clip(claim.suggestion, MAX_PROSE),
      replacement: exactReplacement(claim.quote, evidence, claim.replacement),
      source: MODEL_SOURCE,
      origin: pass.roles.join(),
      sameAs: known.get(claim.sameAs ?? "")?.fingerprint,
      reason: "reported again",
    });
  }
  return sifted;
}
