import { join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { count } from "@riffle/engine/text/count";
import { digest } from "@riffle/engine/text/digest";
import { describeDifference, describeFaults, describeScore } from "@riffle/eval/describe";
import { appendToLedger } from "@riffle/eval/ledger";
import { readOtherRuns } from "@riffle/eval/other-runs";
import { type CaseResult, runCase, type Setup } from "@riffle/eval/run-case";
import { gateFailures, type Score, scoreOf } from "@riffle/eval/score";
import { readCases } from "@riffle/eval/suite";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { BudgetSettings } from "@riffle/runtime/settings/table";
import { EXIT } from "../exit-codes.ts";
import { writePrivate } from "../local/files.ts";
import { say } from "../output/print.ts";
import { eachAlone, outageIn, policyAt } from "./cases.ts";
import { chooseModels, endRound, evalFolder, type ModelOptions, startRound } from "./models.ts";

interface Options extends ModelOptions {
  cases: string;
  repos?: string;
  policy?: string;
  context: boolean;
  surroundings: boolean;
  lift?: boolean;
  comments?: string[];
  ledger?: string;
  details?: string;
  gate?: boolean;
}

interface Scored {
  /** The file that its comments came from, if this run did not make them. */
  name?: string;
  setup: Setup;
  results: CaseResult[];
}

/** Another run's comments stay out of the ledger, which follows the engine at hand. */
async function report({ name, setup, results }: Scored, ledger: string): Promise<Score> {
  const score = scoreOf(results);
  const [model, judge, context] = [setup.models.main.name, setup.judge.name, !setup.withoutContext];
  const labels = results.map(({ id, defects }) => [id, defects]);
  const suite = digest(setup.withoutSurroundings ? [...labels, "no surroundings"] : labels).slice(0, 16);
  const entry = { version: 1 as const, at: new Date().toISOString(), suite, model, judge, context, score };
  const before = name ? undefined : await appendToLedger(ledger, entry);
  const source = name
    ? `the comments of ${name}`
    : `${context ? "with" : "without"} repository context. Model: ${model}`;
  say(
    ...results.flatMap(describeFaults),
    `\n${count(score.cases, "case")}, ${source}. Judge: ${judge}. Intervals are 95%.`,
    ...describeScore(score),
    ...(before ? [`Drift since ${before.at.slice(0, 10)}: ${describeDifference(score, before.score)}`] : []),
  );
  return score;
}

export async function evaluate(options: Options): Promise<void> {
  const environment = await localEnvironment(process.env);
  const cases = await readCases(options.cases, options.repos);
  const others = await Promise.all((options.comments ?? []).map((file) => readOtherRuns(file, cases)));
  const book = await startRound(options, environment, say);
  const common = {
    tokenBudget: parseSettings(BudgetSettings, environment).RIFFLE_REVIEW_TOKENS,
    policy: options.policy ? await policyAt(options.policy) : undefined,
    withoutContext: false,
    withoutSurroundings: !options.surroundings,
  };
  const variants: (Partial<Setup> & { name?: string })[] = options.comments
    ? others.flat()
    : (options.lift ? [false, true] : [!options.context]).map((withoutContext) => ({ withoutContext }));

  const runs: Scored[] = [];
  for (const { name, ...variant } of variants) {
    const setup = { ...common, ...chooseModels(options, environment, book), ...variant };
    const results = await eachAlone("Scoring", cases, (testCase, scratch, cache, { followPart }) =>
      runCase(testCase, { ...setup, onProgress: followPart }, scratch, cache),
    );
    const outage = outageIn(results);
    if (outage) throw new PermanentError(`Nothing was scored: ${outage}`);
    runs.push({ ...(name && { name }), setup, results });
  }
  const details = runs.flatMap(({ results }) => results);
  if (options.details) await writePrivate(options.details, JSON.stringify(details, null, 2));
  const waiting = await endRound(options, book);
  if (waiting) {
    say(waiting);
    if (options.gate || !options.requests) process.exitCode = EXIT.incomplete;
    return;
  }

  const scores: Score[] = [];
  for (const run of runs)
    scores.push(await report(run, options.ledger ?? join(evalFolder(), "ledger.jsonl")));
  const [score, ...rest] = scores;
  for (const [index, other] of rest.entries()) {
    const label = options.lift ? "Lift from context" : `${runs[0]?.name} against ${runs[index + 1]?.name}`;
    if (score) say(`\n${label}: ${describeDifference(score, other)}`);
  }
  const failures = score && options.gate ? gateFailures(score) : [];
  if (options.gate)
    say(failures.length > 0 ? `\nThe gate fails: ${failures.join("; ")}.` : "\nThe gate passes.");
  process.exitCode = failures.length > 0 ? EXIT.findings : score?.unfinished ? EXIT.incomplete : EXIT.done;
}
