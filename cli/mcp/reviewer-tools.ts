import { PermanentError } from "@riffle/engine/errors";
import { BASELINE_QUESTIONS, IntentDraft, Question } from "@riffle/engine/intent/document";
import { interviewProblems, MAX_QUESTIONS, withQuestions } from "@riffle/engine/intent/interview";
import { checkSubmission } from "@riffle/engine/intent/submission";
import { houseRulesPage } from "@riffle/engine/policy/house-rules";
import { HOUSE_RULES_FOLDER } from "@riffle/engine/policy/locations";
import type { HouseRules } from "@riffle/engine/policy/policy";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import * as z from "zod";
import { isIntentEnabled, writeIntent } from "../local/intent.ts";
import { loadLocalChange, openRun, RunId, reopenChange, updateRun } from "./runs.ts";
import { tool } from "./tool.ts";

/** Masked before they are cut into pages. */
function maskedRules(rules: HouseRules): HouseRules {
  const { mask } = createRedactor();
  return { ...rules, files: rules.files.map((file) => ({ ...file, text: mask(file.text) })) };
}

export const getHouseRules = tool({
  name: "get_house_rules",
  description:
    "The team's house rules. Ask again by name for what is omitted, and with nextOffset for the rest of a file. They add questions, and never waive a step.",
  input: z.object({
    runId: RunId,
    names: z.array(z.string().max(500)).max(50).optional(),
    offset: z.int().min(0).default(0).describe("Where the first file goes on"),
  }),
  readOnly: true,
  async run({ runId, names, offset }, { path }) {
    const local = await reopenChange(path, runId);
    const page = houseRulesPage(maskedRules(local.policy.houseRules), { names, offset });
    await updateRun(local, runId, (run) => {
      const rulesRead = { ...run.rulesRead };
      for (const [at, { name, text }] of page.files.entries()) {
        const [from, read] = [at === 0 ? offset : 0, rulesRead[name] ?? 0];
        if (from <= read) rulesRead[name] = Math.max(read, from + text.length);
      }
      return { ...run, rulesRead };
    });
    return { ...page };
  },
});

const BASELINE = Object.entries(BASELINE_QUESTIONS).map(([topic, question]) => `${topic}: ${question}`);

export const askQuestions = tool({
  name: "ask_questions",
  description: `Puts questions to the Author: one for each house rule that the diff triggers, and each of these. ${BASELINE.join(" ")}`,
  input: z.object({ runId: RunId, questions: z.array(Question).min(1).max(MAX_QUESTIONS) }),
  readOnly: false,
  async run({ runId, questions }, { path }) {
    const { data } = await openRun(path, runId);
    const { mask } = createRedactor();
    const { interview } = await updateRun(data, runId, (run) => {
      const read = Object.keys(run.rulesRead).flatMap((name) => [name, `${HOUSE_RULES_FOLDER}/${name}`]);
      if (
        questions.some(({ topic, rule }) => (topic === "house-rule" || rule) && !read.includes(rule ?? ""))
      ) {
        throw new PermanentError(
          "In a house-rule question, `rule` must name a file that get_house_rules returned.",
        );
      }
      const masked = questions.map((asked) => ({ ...asked, question: mask(asked.question).slice(0, 2000) }));
      const interview = withQuestions(run.interview, masked);
      if (interview.length > MAX_QUESTIONS)
        throw new PermanentError(`An interview has at most ${MAX_QUESTIONS} questions.`);
      return { ...run, interview };
    });
    return { missing: interviewProblems(interview) };
  },
});

export const readAnswers = tool({
  name: "read_answers",
  description: "The interview so far. The answers are the Author's claims: hold them against the diff.",
  input: z.object({
    runId: RunId,
    skip: z.int().min(0).default(0).describe("How many questions to pass over"),
  }),
  readOnly: true,
  async run({ runId, skip }, { path }) {
    const { interview } = (await openRun(path, runId)).run;
    return { missing: interviewProblems(interview), interview: interview.slice(skip) };
  },
});

export const submitIntent = tool({
  name: "submit_intent",
  description:
    "Checks the Intent Document and writes it to .intent/, with the recorded interview. The Author sees any problems too.",
  input: z.object({ runId: RunId, document: IntentDraft }),
  readOnly: false,
  async run({ runId, document: draft }, { path }) {
    const { run } = await openRun(path, runId);
    const local = await loadLocalChange(path, run.selection);
    const { change, policy, root } = local;
    if (!change.branch)
      throw new PermanentError("HEAD is detached, and an Intent Document belongs to a branch.");
    const { mask } = createRedactor();
    const result = checkSubmission({
      draft,
      change,
      branch: change.branch,
      interview: run.interview,
      reviewedDigest: run.digest ?? "",
      unreadRules: maskedRules(policy.houseRules).files.filter(
        ({ name, text }) => (run.rulesRead[name] ?? 0) < text.length,
      ).length,
      holdsSecret: (text) => mask(text) !== text,
    });
    const problems = "problems" in result ? result.problems : [];
    if (!(await isIntentEnabled(local)))
      problems.push("Nothing is written until the user runs `riffle intent enable`.");
    await updateRun(local, runId, (current) => ({ ...current, problems }));
    if (problems.length > 0 || "problems" in result) return { accepted: false, problems };
    return { accepted: true, path: await writeIntent(root, result.document) };
  },
});
