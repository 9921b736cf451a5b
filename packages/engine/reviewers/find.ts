import * as z from "zod";
import type { CandidateRecord } from "../artifact/artifact.ts";
import { compareSeverity } from "../artifact/finding.ts";
import { pathsOf } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { linesApart } from "../code/quote.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { Entries, Words } from "../inquiry/fields.ts";
import { type Inquired, type Inquiry, inquire } from "../inquiry/inquire.ts";
import type { ReviewerRole } from "../policy/config.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { type Candidate, recordOf } from "../tracking/candidate.ts";
import { withoutWalkthrough } from "./answer.ts";
import type { Briefing } from "./briefing.ts";
import { type Claim, type Grounded, groundClaim, readClaim } from "./claims.ts";
import {
  CATEGORIES,
  CONCLUDE,
  CORRECT_THESE,
  FIND_TASK,
  FINDING_SHAPE,
  FOCUS_TASK,
  FOLLOW_UP,
  ROLE_BRIEFS,
  SECOND_LOOK,
  WALKTHROUGH_SHAPE,
  WALKTHROUGH_TASK,
} from "./instructions.ts";
import { REQUIREMENTS_SHAPE } from "./requirements.ts";
import { showSteps } from "./walkthrough.ts";

/** An answer that neither lists findings nor asks for anything says nothing, and is not "no findings". */
const Answer = z
  .object({
    summary: Words,
    findings: z.union([z.array(z.unknown()), z.record(z.string(), z.unknown())]).nullish(),
    lookUps: Entries,
    questions: Entries,
    contradictions: Entries,
    requirements: Entries,
    // Not left a list: an answer that lists nothing is read more strictly, and a walkthrough must not change that.
    walkthrough: z.object({ steps: z.array(z.unknown()) }).or(Entries.transform((steps) => ({ steps }))),
  })
  .refine(
    ({ findings, lookUps }) => findings || lookUps.length > 0,
    'Expected "findings", a list that may be empty',
  );
type Answer = z.infer<typeof Answer>;

const Remark = z.object({ path: Words, rule: Words, question: Words, text: Words });

export interface Search extends Inquired {
  summary: string;
  walkthrough: unknown[];
  candidates: Candidate[];
  records: CandidateRecord[];
  /** Claims that made no sense even when the model was asked again. */
  unread: number;
  /** Some answer had a list of findings, if only an empty one. Look-ups alone say nothing of the code. */
  hasConcluded: boolean;
  questions: z.infer<typeof Remark>[];
  contradictions: z.infer<typeof Remark>[];
  requirements: unknown[];
}

/** With fewer changed lines than this, a first look that finds and asks nothing has seen all there is. */
const WORTH_A_SECOND_LOOK = 100;

export function finderInquiry(
  roles: readonly ReviewerRole[],
  briefing: Briefing,
): Omit<Inquiry<Answer>, "hear"> {
  const leads = roles.includes("bug-hunter");
  const walks = leads && briefing.wantsWalkthrough;
  const fields = [
    leads && `"summary":"what the whole change does, in 2-3 plain sentences, in your first answer only"`,
    `"lookUps":[],"findings":[${FINDING_SHAPE}]`,
    leads &&
      briefing.guidance.houseRules.length > 0 &&
      `"questions":[{"path","rule":"a house rule that this change triggers and the code does not settle","question":"what to ask the author"}]`,
    leads &&
      briefing.hasIntent &&
      `"contradictions":[{"path","text":"where the diff contradicts the Intent Document"}]`,
    leads && briefing.hasIssues && REQUIREMENTS_SHAPE,
    walks && WALKTHROUGH_SHAPE,
  ];
  const task = paragraphs(
    FIND_TASK,
    ...roles.map((role) => `As ${role}: ${ROLE_BRIEFS[role]}`),
    briefing.focus &&
      `${fenced("The subject that this review was asked for", briefing.focus)}\n${FOCUS_TASK}`,
    `Answer: {${fields.filter(Boolean).join(",")}}\n${CATEGORIES}`,
    walks && paragraphs(WALKTHROUGH_TASK, showSteps(briefing.steps)),
  );
  const { system, start, shown, reach } = briefing;
  return {
    purpose: "find",
    laterPurpose: "follow-up",
    schema: Answer,
    shape: briefing.shape,
    salvage: withoutWalkthrough,
    system,
    start,
    shown,
    task,
    reach: reach.finder,
  };
}

/** Whether a claim corrects `first`, which was sent back as `id`. Models forget to name the id. */
function isCorrection(claim: Claim, first: Claim, id: string): boolean {
  if (claim.corrects) return claim.corrects.toUpperCase() === id;
  if (first.title) return first.title === claim.title;
  return first.quote !== "" && first.quote === claim.quote;
}

/** One reviewer's search of a chunk. No claim is lost: it becomes a candidate, goes back once, or counts as unread. */
export async function find(
  roles: readonly ReviewerRole[],
  briefing: Briefing,
  code: MaskedCode,
  gateway: Gateway,
): Promise<Search> {
  const grounding = {
    roles: [...roles],
    paths: pathsOf(briefing.listings),
    guidance: briefing.guidance,
    code,
  };
  const changedLines = briefing.listings
    .flatMap(({ rows }) => rows)
    .filter(({ kind }) => kind !== "context").length;
  const answers: Answer[] = [];
  const claims: (Grounded & { claim: Claim; id?: string })[] = [];
  const hasConcluded = () => answers.some(({ findings }) => findings);
  let hasSentBack = false;
  let hasUrged = false;

  async function take(claim: Claim): Promise<void> {
    const grounded = { ...(await groundClaim(claim, grounding)), claim };
    const corrected = claims.findIndex(({ id, claim: first }) => id && isCorrection(claim, first, id));
    const before = claims[corrected];
    // A correction may be about something else, so the first claim gives way only to one that is no slighter.
    const isSlighter =
      before?.candidate &&
      grounded.candidate &&
      before.claim.title !== claim.title &&
      compareSeverity(grounded.candidate.severity, before.candidate.severity) > 0;
    if (!before || isSlighter) claims.push(grounded);
    else if (grounded.candidate) claims[corrected] = grounded;
  }

  async function hear(answer: Answer, willLookUp: boolean): Promise<string> {
    const isFirst = answers.push(answer) === 1;
    const heardBefore = claims.length;
    for (const entry of [answer.findings ?? []].flat()) await take(readClaim(entry));
    // Faults go back with any turn that follows anyway, and earn one turn of their own.
    const faulty = hasSentBack && !willLookUp ? [] : claims.slice(heardBefore).filter(({ fault }) => fault);
    const looksAgain =
      isFirst &&
      (willLookUp || (briefing.looksTwice && (claims.length > 0 || changedLines > WORTH_A_SECOND_LOOK)));
    hasSentBack ||= faulty.length > 0 && !willLookUp && !looksAgain;
    const urges = !willLookUp && !hasConcluded() && !hasUrged;
    hasUrged ||= urges;
    const rows = faulty.map((entry) => {
      entry.id = `U${claims.indexOf(entry) + 1}`;
      const { path, title, quote } = entry.claim;
      return `${entry.id} ${clip(`${path} ${title || quote}`, 200)}: ${entry.fault}.`;
    });
    return paragraphs(
      rows.length > 0 && `${fenced("Findings that could not be used", rows.join("\n"))}\n${CORRECT_THESE}`,
      looksAgain ? SECOND_LOOK : willLookUp && FOLLOW_UP,
      urges && CONCLUDE,
    );
  }

  const fellShort = () => !hasConcluded() || claims.some(({ candidate }) => !candidate);
  const inquired = await inquire({ ...finderInquiry(roles, briefing), hear, fellShort }, code, gateway);
  const all = claims
    .flatMap(({ candidate }) => candidate ?? [])
    .sort((a, b) => compareSeverity(a.severity, b.severity));
  const isRepeat = (candidate: Candidate, index: number) =>
    all
      .slice(0, index)
      .some((other) => other.title === candidate.title && linesApart(other, candidate) === 0);
  const remarks = (pick: (answer: Answer) => unknown[]) => {
    const entries = answers
      .flatMap(pick)
      .map((entry) => Remark.safeParse(entry).data ?? Remark.parse({ text: entry, question: entry }));
    return [...new Map(entries.map((remark) => [JSON.stringify(remark), remark])).values()];
  };
  return {
    ...inquired,
    summary: answers.find(({ summary }) => summary)?.summary ?? "",
    walkthrough: answers.flatMap(({ walkthrough }) => walkthrough.steps),
    candidates: all.filter((candidate, index) => !isRepeat(candidate, index)),
    records: all
      .filter(isRepeat)
      .map((candidate) => recordOf(candidate, "merged", `same as: ${candidate.title}`)),
    requirements: answers.flatMap(({ requirements }) => requirements),
    hasConcluded: hasConcluded(),
    unread: claims.length - all.length,
    questions: remarks(({ questions }) => questions).filter(({ question }) => question),
    contradictions: remarks(({ contradictions }) => contradictions).filter(({ text }) => text),
  };
}
