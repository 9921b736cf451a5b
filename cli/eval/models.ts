import { join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { count } from "@riffle/engine/text/count";
import { AnswerBook } from "@riffle/eval/offline";
import type { Setup } from "@riffle/eval/run-case";
import { createModels } from "@riffle/models/create";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { modelSettings, pricesOf } from "@riffle/runtime/settings/models";
import type { Environment } from "@riffle/runtime/settings/parse";
import type { Command } from "commander";
import { refuseOverwrite } from "../local/files.ts";

export interface ModelOptions {
  model?: string;
  judge?: string;
  requests?: string;
  answers?: string;
}

export function addModelOptions(command: Command): Command {
  return command
    .option("--model <name>", "the reviewing model (default: RIFFLE_MODEL)")
    .option("--judge <name>", "the judging model (default: the reviewing one)")
    .option("--requests <file>", "call no model: write the unanswered requests in OpenAI's Batch format")
    .option("--answers <file>", "call no model: read Batch results");
}

export const evalFolder = () => join(localFolders(process.env).data, "eval");

/** With a `book`, they answer from Batch results. */
export function chooseModels(
  options: ModelOptions,
  environment: Environment,
  book: AnswerBook | undefined,
): Pick<Setup, "models" | "judge"> {
  const name = options.model ?? environment.RIFFLE_MODEL;
  if (book) {
    const main = book.model(name ?? "model", pricesOf(environment));
    const other = (named = main.name) => (named === main.name ? main : book.model(named));
    return {
      models: { main, verifier: other(environment.RIFFLE_VERIFIER_MODEL) },
      judge: other(options.judge),
    };
  }
  const settings = modelSettings({ ...environment, RIFFLE_MODEL: name });
  if (!settings) throw new PermanentError("No model is configured: set RIFFLE_MODEL, or use --requests FILE");
  return {
    models: createModels(settings),
    judge: createModels({ ...settings, name: options.judge ?? settings.name }).main,
  };
}

/** The answers of all rounds so far, if the run goes through Batch files. */
export async function startRound(
  { model, requests, answers }: ModelOptions,
  environment: Environment,
  tell: (line: string) => void,
): Promise<AnswerBook | undefined> {
  if (!requests && !answers) return undefined;
  // Batch results are paid for, and the two options are easily mixed up.
  await refuseOverwrite("--requests", requests, /^\{"custom_id":"\w+","method":"POST"/);
  const book = new AnswerBook(join(evalFolder(), "answers"));
  if (answers) tell(`Read ${count(await book.readResults(answers), "answer")}.`);
  if (!(model ?? environment.RIFFLE_MODEL))
    tell('The requests name the model "model". Give --model for a real batch, and the same in every round.');
  return book;
}

/** Writes the next round's requests. Says what the run is waiting for, if anything. */
export async function endRound(
  { requests }: ModelOptions,
  book: AnswerBook | undefined,
): Promise<string | undefined> {
  const written = book && requests ? await book.writeRequests(requests) : 0;
  if (!book?.unanswered) return undefined;
  return written
    ? `Wrote ${count(written, "request")} to ${requests}. Run again with their results as --answers.`
    : `Unanswered: ${count(book.unanswered, "request")}. Write them with --requests FILE. Answers count only for the --model that they were asked of.`;
}
