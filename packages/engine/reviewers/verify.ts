import * as z from "zod";
import type { CandidateRecord } from "../artifact/artifact.ts";
import { isAtLeast, isSerious } from "../artifact/finding.ts";
import { remarksOn } from "../attachments/raised.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { linesApart } from "../code/quote.ts";
import { withSnippets } from "../context/selection.ts";
import type { Snippet } from "../context/snippet.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Failure } from "../gateway/question.ts";
import { Entries, Words, wordAmong } from "../inquiry/fields.ts";
import { inquire, type Reach } from "../inquiry/inquire.ts";
import { lookUp } from "../inquiry/look-ups.ts";
import { Rulings } from "../inquiry/rulings.ts";
import { settingsFor } from "../policy/file-settings.ts";
import type { Policy } from "../policy/policy.ts";
import { digest } from "../text/digest.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { type Candidate, recordOf } from "../tracking/candidate.ts";
import { MAX_PROSE, MAX_TITLE, severityIn, VERDICTS } from "./answer.ts";
import type { Briefing } from "./briefing.ts";
import { groundProof } from "./ground.ts";
import { STRICT_VERIFYING, VERIFY_SHAPE, VERIFY_TASK } from "./instructions.ts";

const Answer = z.object({ lookUps: Entries, verdicts: Entries });
const Said = z.object({
  verdict: Words,
  reason: Words,
  severity: Words,
  sameAs: Words,
  raisedIn: Words,
  title: Words,
  explanation: Words,
  proof: Entries,
});
type Verdict = z.infer<typeof Said>;

/** A candidate is refuted only with a reason. */
function readVerdict(entry: unknown): Verdict | undefined {
  const said = Said.safeParse(entry).data;
  const verdict = wordAmong(VERDICTS, said?.verdict);
  if (!said || !verdict || (verdict !== "keep" && !said.reason.trim())) return undefined;
  return { ...said, verdict, sameAs: said.sameAs.trim().toUpperCase() };
}

export interface Verifying {
  briefing: Briefing;
  reach: Reach;
  /** The calls in sequence that came before. */
  after: number;
  policy: Policy;
  code: MaskedCode;
  gateway: Gateway;
  /** What the team made of similar findings. */
  precedents?: string;
}

export interface Verified {
  kept: Candidate[];
  records: CandidateRecord[];
  refuted: Map<Candidate, CandidateRecord>;
  /** The calls in sequence so far. */
  depth: number;
  /** Why some candidates have no verdict. */
  failure?: Failure | undefined;
  lookedUp: Snippet[];
}

const LINES_AROUND_PROOF = 4;
const PROOF_TOKENS = 1200;

function describe([id, candidate]: [string, Candidate]): string {
  const { path, line, side, evidence, title, explanation, impact, rule, skill, severity } = candidate;
  const where = evidence
    ? `${path}:${line}${side === "old" ? " (removed)" : ""}`
    : `${path} (lines not known)`;
  const restsOn = rule ?? skill;
  return `## ${id} ${where} (${severity}) ${title}\n${clip(evidence.trim(), 160)}\n${explanation} ${impact}${restsOn ? `\nRests on: ${restsOn}` : ""}`;
}

/** What the verifier rates as serious is a defect, whatever the finder called it. */
function isAuthorsStyle(
  { category, rule, severity }: Candidate,
  said: Verdict,
  { guidance }: Briefing,
): boolean {
  return (
    category === "convention" &&
    !isSerious(severityIn(said.severity) ?? severity) &&
    guidance.rules.some(({ name, forAuthors }) => forAuthors && name === rule)
  );
}

/** The candidates and known findings that `sameAs` links to this one, directly or not. */
function groupOf(id: string, links: ReadonlyMap<string, string>): string[] {
  const group = new Set([id]);
  for (const member of group)
    for (const [from, to] of links) if (from === member || to === member) group.add(from).add(to);
  return [...group].sort();
}

/** Settles each candidate by looking. It starts from the chunk as the finder did, without the finder's reasoning. */
export async function verify(candidates: readonly Candidate[], verifying: Verifying): Promise<Verified> {
  const { briefing, reach, after, policy, code, gateway } = verifying;
  const { system, start, known } = briefing;
  const byId = new Map(candidates.map((candidate, index) => [`C${index + 1}`, candidate]));
  const rulings = new Rulings([...byId.keys()], readVerdict);
  const isJudged = (id: string, { sameAs }: Verdict) =>
    sameAs === "NONE" || known.has(sameAs) || (byId.has(sameAs) && sameAs !== id);
  const mayRepeat = (candidate: Candidate | undefined) =>
    [...known.values()].some(({ places }) =>
      places.some((place) => candidate && linesApart(candidate, place) <= 3),
    );

  // What the finder cites is shown at once, which spares most candidates a round.
  const cited = candidates
    .flatMap((candidate) => [
      ...(candidate.evidence && candidate.side === "new" ? [candidate] : []),
      ...candidate.proof,
    ])
    .filter(
      ({ path, line }) =>
        !briefing.shown.get(path)?.some((range) => range.startLine <= line && line <= range.endLine),
    )
    .map(({ path, line, endLine }) => ({
      kind: "read",
      path,
      startLine: Math.max(1, line - LINES_AROUND_PROOF),
      endLine: endLine + LINES_AROUND_PROOF,
    }));
  const exhibit = await lookUp(cited.slice(0, 12), code, briefing.shown, PROOF_TOKENS);
  const remarks = remarksOn(code.attachments, candidates);
  const task = paragraphs(
    exhibit.text,
    fenced("Candidates", [...byId].map(describe).join("\n")),
    verifying.precedents,
    VERIFY_TASK,
    candidates.some(({ path }) => settingsFor(policy, path).severity === "strict") && STRICT_VERIFYING,
    VERIFY_SHAPE,
    remarks.text,
  );
  const { failure, answers, depth, lookedUp } = await inquire(
    {
      purpose: "verify",
      model: "verifier",
      schema: Answer,
      shape: briefing.shape,
      system,
      start,
      task,
      reach,
      after,
      shown: withSnippets(briefing.shown, exhibit.snippets),
      fellShort: rulings.lacksAny,
      hear: ({ verdicts }, willLookUp) =>
        rulings.hear(
          verdicts,
          willLookUp,
          (id, said) => said.verdict === "keep" && !isJudged(id, said) && mayRepeat(byId.get(id)),
        ),
    },
    code,
    gateway,
  );
  if (failure?.failure === "too-large" && answers === 0 && candidates.length > 1) {
    const middle = Math.floor(candidates.length / 2);
    const [a, b] = await Promise.all([
      verify(candidates.slice(0, middle), verifying),
      verify(candidates.slice(middle), verifying),
    ]);
    return {
      kept: [...a.kept, ...b.kept],
      records: [...a.records, ...b.records],
      refuted: new Map([...a.refuted, ...b.refuted]),
      depth: Math.max(a.depth, b.depth),
      failure: a.failure ?? b.failure,
      lookedUp: [...a.lookedUp, ...b.lookedUp],
    };
  }

  const links = new Map<string, string>();
  for (const id of byId.keys()) {
    const said = rulings.get(id);
    if (said?.verdict === "keep" && said.sameAs !== "NONE" && isJudged(id, said)) links.set(id, said.sameAs);
  }
  const nameOf = (id: string) => digest(task, groupOf(id, links));
  const verified: Verified = { kept: [], records: [], refuted: new Map(), depth, failure, lookedUp };
  for (const [id, candidate] of byId) {
    const said = rulings.get(id);
    if (!said) {
      verified.failure ??= { failure: "invalid", reason: "a candidate was given no verdict" };
      verified.records.push(recordOf(candidate, "unverified", verified.failure.reason));
    } else if (said.verdict !== "keep") {
      const record = recordOf(candidate, "dropped", `${said.verdict}: ${said.reason}`);
      verified.records.push(record);
      verified.refuted.set(candidate, record);
    } else if (isAuthorsStyle(candidate, said, briefing)) {
      verified.records.push(
        recordOf(candidate, "dropped", `style: ${candidate.rule} is written for authors`),
      );
    } else {
      const rated = severityIn(said.severity) ?? candidate.severity;
      const floor = briefing.guidance.skills.find((skill) => skill.id === candidate.skill)?.severity ?? rated;
      const proof = await groundProof(code, said.proof);
      const fingerprintOf = (member: string) => known.get(member)?.finding.fingerprint ?? [];
      verified.kept.push({
        ...candidate,
        title: clip(said.title.trim() || candidate.title, MAX_TITLE),
        explanation: clip(said.explanation.trim() || candidate.explanation, MAX_PROSE),
        severity: isAtLeast(rated, floor) ? rated : floor,
        proof: proof.length > 0 ? proof : candidate.proof,
        reason: said.reason || "the verifier kept it",
        sameAs: [said.sameAs, ...groupOf(id, links)].flatMap(fingerprintOf)[0],
        raised: remarks.raisedIn(said.raisedIn, candidate),
        group: nameOf(id),
        differsFrom: isJudged(id, said)
          ? [...[...known.keys()].flatMap(fingerprintOf), ...[...byId.keys()].map(nameOf)]
          : [],
      });
    }
  }
  return verified;
}
