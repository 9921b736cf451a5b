import * as z from "zod";
import { Category, Severity } from "../artifact/finding.ts";
import { LookUp } from "../context/look-up.ts";
import { fenced } from "../gateway/fence.ts";
import type { Question } from "../gateway/question.ts";
import type { ReviewerRole } from "../policy/config.ts";
import { paragraphs } from "../text/lines.ts";
import { optionalText, text } from "./answer-fields.ts";
import type { Briefing } from "./briefing.ts";
import {
  CATEGORIES,
  FIND_TASK,
  FINDING_SHAPE,
  FOLLOW_UP_TASK,
  LOOK_UP_OFFER,
  LOOK_UP_SHAPE,
  ROLE_BRIEFS,
  SEVERITIES,
} from "./instructions.ts";

/** Lenient about all that has a safe reading. A finding with no quote or title is sent back for repair. */
const Claim = z.object({
  path: z.string(),
  line: z.int().catch(0),
  quote: z.string(),
  title: z.string(),
  explanation: text,
  impact: text,
  suggestion: text,
  replacement: optionalText,
  severity: Severity,
  category: Category.catch("correctness"),
  rule: optionalText,
  sameAs: optionalText,
});
export type Claim = z.infer<typeof Claim>;

const FollowUp = z.object({ findings: z.array(Claim) });

const FirstLook = z.object({
  summary: text,
  ...FollowUp.shape,
  lookUps: z.array(LookUp).catch([]),
  questions: z.array(z.object({ path: text, rule: z.string(), question: z.string() })).catch([]),
  contradictions: z.array(z.object({ path: text, text: z.string() })).catch([]),
});
export type FirstLook = z.infer<typeof FirstLook>;

export interface Looking {
  briefing: Briefing;
  shared: string;
  roles: readonly ReviewerRole[];
}

const task = (roles: readonly ReviewerRole[]) =>
  paragraphs(FIND_TASK, ...roles.map((role) => `As ${role}: ${ROLE_BRIEFS[role]}`));

export function firstLook({ briefing, shared, roles }: Looking, offerLookUps: boolean): Question<FirstLook> {
  const leads = roles.includes("bug-hunter");
  const fields = [
    `"summary":"${leads ? "what the whole change does, in 2-3 plain sentences" : ""}"`,
    `"findings":[${FINDING_SHAPE}]`,
    offerLookUps && `"lookUps":[${LOOK_UP_SHAPE}]`,
    leads &&
      briefing.guidance.houseRules.length > 0 &&
      `"questions":[{"path","rule":"a house rule that this change triggers and the code does not settle","question":"what to ask the author"}]`,
    leads &&
      briefing.hasIntent &&
      `"contradictions":[{"path","text":"where the diff contradicts the Intent Document"}]`,
  ];
  const shape = `Answer: {${fields.filter(Boolean).join(",")}}\n${SEVERITIES}\n${CATEGORIES}`;
  return {
    purpose: "find",
    system: briefing.system,
    shared,
    prompt: paragraphs(task(roles), offerLookUps && LOOK_UP_OFFER, shape),
    schema: FirstLook,
  };
}

export function followUp(
  { briefing, shared, roles }: Looking,
  lookedUp: string,
  found: readonly Claim[],
): Question<z.infer<typeof FollowUp>> {
  const prompt = paragraphs(
    lookedUp,
    fenced(
      "Found at the first look",
      found.map(({ path, line, title }) => `${path}:${line} ${title}`).join("\n"),
    ),
    task(roles),
    FOLLOW_UP_TASK,
    `Answer: {"findings":[${FINDING_SHAPE}]}\n${SEVERITIES}\n${CATEGORIES}`,
  );
  return { purpose: "follow-up", system: briefing.system, shared, prompt, schema: FollowUp };
}
