import { PermanentError } from "@riffle/engine/errors";
import { Answer } from "@riffle/engine/intent/document";
import { MAX_QUESTIONS } from "@riffle/engine/intent/interview";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import * as z from "zod";
import { openRun, type Run, RunId, updateRun } from "./runs.ts";
import { tool } from "./tool.ts";

function dueFromAuthor({ interview, problems }: Run) {
  return {
    questions: interview.filter(({ answer }) => !answer).map(({ id, question }) => ({ id, question })),
    problems,
  };
}

export const getQuestions = tool({
  name: "get_questions",
  description: "The Reviewer's unanswered questions, and the problems of its last submission.",
  input: z.object({ runId: RunId }),
  readOnly: true,
  run: async ({ runId }, { path }) => dueFromAuthor((await openRun(path, runId)).run),
});

export const answerQuestions = tool({
  name: "answer_questions",
  description:
    "Answers from the coding conversation; say so when it does not tell. A later answer replaces an earlier one.",
  input: z.object({
    runId: RunId,
    answers: z
      .array(z.object({ id: z.string().max(10), answer: Answer }))
      .min(1)
      .max(MAX_QUESTIONS),
  }),
  readOnly: false,
  async run({ runId, answers }, { path }) {
    const { mask } = createRedactor();
    const leaking = answers.find(({ answer }) => mask(answer) !== answer);
    if (leaking)
      throw new PermanentError(`Nothing was recorded: the answer to ${leaking.id} holds a secret.`);
    const { data, run } = await openRun(path, runId);
    const stray = answers.find(({ id }) => !run.interview.some((asked) => asked.id === id));
    if (stray) throw new PermanentError(`Nothing was recorded: there is no question ${stray.id}.`);
    const given = new Map(answers.map(({ id, answer }) => [id, answer]));
    const updated = await updateRun(data, runId, (current) => ({
      ...current,
      interview: current.interview.map((asked) => ({
        ...asked,
        answer: given.get(asked.id) ?? asked.answer,
      })),
    }));
    return dueFromAuthor(updated);
  },
});
