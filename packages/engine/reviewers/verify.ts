import * as z from "zod";
import { isAtLeast, Severity } from "../artifact/finding.ts";
import { type Candidate, recordOf } from "../findings/candidate.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Failure } from "../gateway/question.ts";
import { recentDismissals } from "../policy/memory.ts";
import type { Policy } from "../policy/policy.ts";
import { digest } from "../text/digest.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { MAX_PROSE, MAX_TITLE, oneForEach, optionalText, text } from "./answer-fields.ts";
import type { Briefing, KnownFinding } from "./briefing.ts";
import type { Sifted } from "./claims.ts";
import { SEVERITIES, STRICT_VERIFYING, VERIFY_SHAPE, VERIFY_TASK } from "./instructions.ts";

const Verdict = z.object({
  id: z.string(),
  reason: text,
  verdict: z.enum(["keep", "false", "speculative", "pre-existing", "intended", "rare", "trivial"]),

  severity: Severity.nullable().catch(null),
  sameAs: optionalText,
  title: optionalText,
  explanation: optionalText,
});
type Verdict = z.infer<typeof Verdict>;

interface Verifying {
  gateway: Gateway;
  policy: Policy;
  briefing: Briefing;
  shared: string;
  lookedUp: string;
  /** The files whose known findings the verifier is shown. Elsewhere it cannot tell what is different. */
  paths: readonly string[];
  known: ReadonlyMap<string, KnownFinding>;
  after: number;
}

function describe([id, { path, line, side, evidence, title, explanation, impact, rule, skill }]: [
  string,
  Candidate,
]): string {
  const restsOn = rule ?? skill;
  return `## ${id} ${path}:${line}${side === "old" ? " (removed)" : ""} ${title}\n${clip(evidence, 300)}\n${explanation} ${impact}${restsOn ? `\nRests on: ${restsOn}` : ""}`;
}

function dismissals(policy: Policy, candidates: readonly Candidate[]): string {
  const recent = recentDismissals(
    policy,
    candidates.map(({ category }) => category),
  );
  const rows = recent.map(({ title, feedbackType, rationale }) =>
    clip(`${title ?? ""} (${feedbackType}): ${rationale}`, 300),
  );
  return fenced("Findings of these kinds that the team dismissed lately", rows.join("\n"));
}

/** Follows `sameAs` from one verdict to the next, to a known finding or to a name that the whole group shares. */
function groupOf(
  id: string,
  verdicts: ReadonlyMap<string, Verdict>,
  byId: ReadonlyMap<string, Candidate>,
  known: Verifying["known"],
) {
  const group = new Set([id]);
  for (const member of group) {
    for (const { id: other, sameAs } of verdicts.values()) {
      if (other === member && sameAs && (byId.has(sameAs) || known.has(sameAs))) group.add(sameAs);
      if (sameAs === member) group.add(other);
    }
  }
  const members = [...group].sort();
  const fingerprint = members
    .map((member) => known.get(member)?.fingerprint ?? byId.get(member)?.sameAs)
    .find(Boolean);
  if (fingerprint) return { sameAs: fingerprint, distinct: false };
  return {
    sameAs: group.size > 1 ? digest(members.map((member) => byId.get(member))) : undefined,
    distinct: members.every((member) => verdicts.get(member)?.sameAs),
  };
}

export async function verify(
  candidates: readonly Candidate[],
  verifying: Verifying,
): Promise<Sifted | Failure> {
  const { gateway, policy, briefing, shared, lookedUp, known, after } = verifying;
  const sifted: Sifted = { candidates: [], records: [] };
  if (candidates.length === 0) return sifted;
  const byId = new Map(candidates.map((candidate, index) => [`C${index + 1}`, candidate]));
  const reply = await gateway.ask({
    purpose: "verify",
    model: "verifier",
    system: briefing.system,
    shared,
    prompt: paragraphs(
      lookedUp,
      fenced("Candidates", [...byId].map(describe).join("\n")),
      dismissals(policy, candidates),
      VERIFY_TASK,
      policy.config.review.severity === "strict" && STRICT_VERIFYING,
      `${VERIFY_SHAPE}\n${SEVERITIES}`,
    ),
    schema: z.object({ verdicts: oneForEach([...byId.keys()], Verdict) }),
    after,
  });
  if ("failure" in reply) return reply;

  const verdicts = new Map(reply.value.verdicts.map((verdict) => [verdict.id, verdict]));
  for (const [id, { verdict, reason, severity, title, explanation }] of verdicts) {
    const candidate = byId.get(id);
    if (!candidate) continue;
    if (verdict !== "keep") {
      sifted.records.push(recordOf(candidate, "dropped", `${verdict}: ${reason}`));
      continue;
    }
    const judged = severity ?? candidate.severity;
    const floor = briefing.guidance.skills.find((skill) => skill.id === candidate.skill)?.severity ?? judged;
    const group = groupOf(id, verdicts, byId, known);
    sifted.candidates.push({
      ...candidate,
      title: clip(title?.trim() || candidate.title, MAX_TITLE),
      explanation: clip(explanation?.trim() || candidate.explanation, MAX_PROSE),
      severity: isAtLeast(judged, floor) ? judged : floor,
      reason,
      sameAs: group.sameAs,
      distinct: group.distinct && verifying.paths.includes(candidate.path),
    });
  }
  return sifted;
}
