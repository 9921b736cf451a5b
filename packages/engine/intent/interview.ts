import * as z from "zod";
import { Answer, BASELINE_QUESTIONS, Question } from "./document.ts";

export const MAX_QUESTIONS = 60;

/** Only the Reviewer's tools add a question, and only the Author's an answer. */
export const Exchange = Question.extend({ id: z.string(), answer: Answer.optional() });
export type Exchange = z.infer<typeof Exchange>;

export function withQuestions(interview: readonly Exchange[], questions: readonly Question[]): Exchange[] {
  const all = [...interview];
  for (const question of questions) {
    const repeated = all.some(
      (asked) => asked.topic === question.topic && asked.question === question.question,
    );
    if (!repeated) all.push({ ...question, id: `q${all.length + 1}` });
  }
  return all;
}

export function interviewProblems(interview: readonly Exchange[]): string[] {
  const unasked = Object.keys(BASELINE_QUESTIONS).filter(
    (topic) => !interview.some((e) => e.topic === topic),
  );
  const unanswered = interview.filter(({ answer }) => !answer).map(({ id }) => id);
  return [
    unasked.length > 0 && `These baseline questions were not asked: ${unasked.join(", ")}.`,
    unanswered.length > 0 && `The Author has not answered ${unanswered.join(", ")}.`,
  ].filter((problem) => typeof problem === "string");
}
