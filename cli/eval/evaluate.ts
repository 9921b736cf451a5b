import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { digest } from "@riffle/engine/text/digest";
import type { Case } from "@riffle/eval/case";
import { describeDifference, describeFaults, describeScore } from "@riffle/eval/describe";
import { appendToLedger } from "@riffle/eval/ledger";
import { AnswerBook } from "@riffle/eval/offline";
import type { CaseResult, Setup } from "@riffle/eval/run-case";
import { gateFailures, type Score, scoreOf } from "@riffle/eval/score";
import { readCases, runCases } from "@riffle/eval/suite";
import { createModels } from "@riffle/models/create";
import { ifMissing } from "@riffle/runtime/missing-file";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { modelSettings } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { BudgetSettings } from "@riffle/runtime/settings/table";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { EXIT } from "../exit-codes.ts";
import { openWorkspace } from "../local/workspace.ts";
import { printable } from "../output/printable.ts";

interface Options {
  cases: string;
  repos?: string;
  policy?: string;
  model?: string;
  judge?: string;
  context: boolean;
  lift?: boolean;
  requests?: string;
  answers?: string;
  ledger?: string;
  details?: string;
  gate?: boolean;
}

const print = (...lines: string[]) => process.stdout.write(`${printable(lines.join("\n"))}\n`);

function chooseModels(
  options: Options,
  environment: Environment,
  book: AnswerBook | undefined,
): Pick<Setup, "models" | "judge"> {
  const name = options.model ?? environment.RIFFLE_MODEL;
  if (book) {
    if (!name)
      print(
        'The requests name the model "model". Give --model for a real batch, and the same in every round.',
      );
    const main = book.model(name ?? "model");
    const verifier = book.model(environment.RIFFLE_VERIFIER_MODEL ?? main.name);
    return { models: { main, verifier }, judge: book.model(options.judge ?? main.name) };
  }
  const settings = modelSettings({ ...environment, RIFFLE_MODEL: name });
  if (!settings) throw new PermanentError("No model is configured: set RIFFLE_MODEL, or use --requests FILE");
  return {
    models: createModels(settings),
    judge: createModels({ ...settings, name: options.judge ?? settings.name }).main,
  };
}

/** Batch results are paid for, and the two options are easily mixed up. */
async function refuseOverwrite(file: string): Promise<void> {
  const text = (await readFile(file, "utf8").catch(ifMissing)) ?? "";
  if (text.trim() && !/^\{"custom_id":"\w+","method":"POST"/.test(text))
    throw new PermanentError(`${file} holds something other than requests, and --requests would replace it`);
}

async function policyAt(path: string): Promise<Setup["policy"]> {
  const { checkout } = await openWorkspace(path);
  return { repository: checkout.repository, commit: await checkout.workTree() };
}

/** Nothing is reused from another run: each is measured from a cold cache. */
async function runInScratch(cases: readonly Case[], setup: Setup): Promise<CaseResult[]> {
  const scratch = await mkdtemp(join(tmpdir(), "riffle-eval-"));
  const store = diskStore({ data: scratch, cache: scratch });
  try {
    return await runCases(cases, setup, scratch, (id) =>
      storeCache(store, { forge: "local", id: digest(id) }),
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function report(results: readonly CaseResult[], setup: Setup, ledger: string): Promise<Score> {
  const score = scoreOf(results);
  const [model, judge, context] = [setup.models.main.name, setup.judge.name, !setup.withoutContext];
  const suite = digest(results.map(({ id, defects }) => [id, defects])).slice(0, 16);
  const before = await appendToLedger(ledger, {
    version: 1,
    at: new Date().toISOString(),
    suite,
    model,
    judge,
    context,
    score,
  });
  print(
    ...results.flatMap(describeFaults),
    `\n${score.cases} cases, ${context ? "with" : "without"} repository context. Model: ${model}. Judge: ${judge}. Intervals are 95%.`,
    ...describeScore(score),
    ...(before ? [`Drift since ${before.at.slice(0, 10)}: ${describeDifference(score, before.score)}`] : []),
  );
  return score;
}

export async function evaluate(options: Options): Promise<void> {
  const environment = await localEnvironment(process.env);
  const folder = join(localFolders(process.env).data, "eval");
  if (options.requests) await refuseOverwrite(options.requests);
  const cases = await readCases(options.cases, options.repos);
  const book = options.requests || options.answers ? new AnswerBook(join(folder, "answers")) : undefined;
  if (book && options.answers) print(`Read ${await book.readResults(options.answers)} answers.`);
  const common = {
    ...chooseModels(options, environment, book),
    tokenBudget: parseSettings(BudgetSettings, environment).RIFFLE_REVIEW_TOKENS,
    policy: options.policy ? await policyAt(options.policy) : undefined,
  };

  const runs: { setup: Setup; results: CaseResult[] }[] = [];
  for (const withoutContext of options.lift ? [false, true] : [!options.context]) {
    const setup = { ...common, withoutContext };
    const results = await runInScratch(cases, setup);
    // A wrong key or an outage says nothing about quality, so it must not enter the ledger.
    const outage = results
      .map(({ artifact }) => artifact.interruption)
      .find((event) => event?.cause === "rejected" || event?.cause === "throttled");
    if (outage) throw new PermanentError(`Nothing was scored: ${outage.message}`);
    runs.push({ setup, results });
  }
  if (options.details)
    await writeFile(
      options.details,
      JSON.stringify(
        runs.flatMap(({ results }) => results),
        null,
        2,
      ),
    );
  const written = book && options.requests ? await book.writeRequests(options.requests) : 0;
  if (book?.unanswered) {
    print(
      written
        ? `Wrote ${written} requests to ${options.requests}. Run again with their results as --answers.`
        : `${book.unanswered} requests are unanswered. Write them with --requests FILE. Answers count only for the --model that they were asked of.`,
    );
    if (options.gate || !written) process.exitCode = EXIT.incomplete;
    return;
  }

  const scores: Score[] = [];
  for (const { results, setup } of runs)
    scores.push(await report(results, setup, options.ledger ?? join(folder, "ledger.jsonl")));
  const [score, withoutContext] = scores;
  if (score && withoutContext) print(`\nLift from context: ${describeDifference(score, withoutContext)}`);
  const failures = score && options.gate ? gateFailures(score) : [];
  if (options.gate)
    print(failures.length > 0 ? `\nThe gate fails: ${failures.join("; ")}.` : "\nThe gate passes.");
  process.exitCode = failures.length > 0 ? EXIT.findings : score?.unfinished ? EXIT.incomplete : EXIT.done;
}
