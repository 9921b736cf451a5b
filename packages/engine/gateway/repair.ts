import type { ModelRequest } from "../ports/model.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { parseModelAnswer } from "./answer.ts";
import { fenced } from "./fence.ts";
import { type Failure, type Question, toRequest } from "./question.ts";

/** Validates the answer, and sends an invalid one back once with what was wrong. */
export async function askWithRepair<T>(
  question: Question<T>,
  request: ModelRequest,
  mask: (text: string) => string,
  call: (request: ModelRequest) => Promise<{ text: string } | Failure>,
): Promise<{ value: T } | Failure> {
  const first = await call(request);
  if ("failure" in first) return first;
  const parsed = parseModelAnswer(first.text, question.schema, mask);
  if ("value" in parsed) return parsed;

  const prompt = paragraphs(
    question.prompt,
    fenced("Your last answer", clip(first.text, 12_000)),
    `That answer was not accepted. ${clip(parsed.problem, 1000)}\nGive the whole answer again, as JSON of the required shape.`,
  );
  const second = await call(toRequest({ ...question, prompt }, mask));
  if ("failure" in second) return second;
  const repaired = parseModelAnswer(second.text, question.schema, mask);
  return "value" in repaired
    ? repaired
    : { failure: "invalid", reason: "the model's answer was not valid, twice" };
}
