import { rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { PermanentError } from "@riffle/engine/errors";
import type { Model } from "@riffle/engine/ports/model";
import { count } from "@riffle/engine/text/count";
import type { TracedChange } from "@riffle/eval/history/culprits";
import type { CaseRow } from "@riffle/eval/history-cases";
import { AnswerBook, billingAsLive } from "@riffle/eval/offline";
import type { ReviewSetup } from "@riffle/eval/open-case";
import type { Setup } from "@riffle/eval/run-case";
import { type Budget, Spending } from "@riffle/eval/spending";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { pricesOf } from "@riffle/runtime/settings/models";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { BudgetSettings } from "@riffle/runtime/settings/table";
import { prefixOf } from "@riffle/runtime/store/keys";
import { policyAt } from "../eval/cases.ts";
import { chooseModels, endRound, type ModelOptions, startRound } from "../eval/models.ts";
import { EXIT } from "../exit-codes.ts";
import { refuseOverwrite, writePrivate } from "../local/files.ts";
import { localData } from "../local/workspace.ts";
import { tokenBudget } from "../options.ts";
import { dayOf, describeCost } from "../output/figures.ts";
import { print, say, tell } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { checkPolicy, folderPolicy } from "../policy/folder-policy.ts";
import { localCentral } from "../policy/local-central.ts";
import { type Estimate, estimateCosts } from "./estimate.ts";
import { listJson, resultJson } from "./json.ts";
import { outcomesOf } from "./outcome.ts";
import { renderBacktest } from "./page.ts";
import { replaySample } from "./replay.ts";
import { rowOf, type Selection, type SelectionOptions, selectChanges } from "./selection.ts";
import { type Backtest, describeScope } from "./summary.ts";
import { listText, resultText } from "./text.ts";

interface Options extends SelectionOptions, ModelOptions {
  list?: boolean;
  estimate?: boolean;
  budget?: Budget;
  policy?: string;
  saveCases?: string;
  out?: string;
  afresh?: boolean;
  output: "text" | "json";
}

function whyEmpty(selection: Selection): string {
  const { merged, since, changes, branch } = selection;
  const [latest] = merged;
  if (!latest) return `${branch} has no commit with a parent, so there is no change to replay.`;
  if (changes.length > 0)
    return `${describeScope(selection)}, all by dependency bots. Try an earlier --since.`;
  if (latest.mergedAt < (since ?? 0))
    return `The latest change on ${branch} is from ${dayOf(latest.mergedAt)}. Give an earlier --since, or fetch.`;
  const advice = since === undefined ? "without --regressions" : "an earlier --since";
  return `No commit message blames or reverts one of these changes. Try ${advice}.`;
}

async function saveCases(file: string, { root }: Selection, rows: readonly CaseRow[]): Promise<void> {
  await writePrivate(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  tell(
    `Wrote ${count(rows.length, "case")}. Score them with: riffle eval --cases ${file} --repos ${dirname(root)}`,
  );
}

async function prepare(selection: Selection, options: Options) {
  const environment = await localEnvironment(process.env);
  const budgets = parseSettings(BudgetSettings, environment);
  const otherPolicy = options.policy === undefined ? undefined : await policyAt(options.policy);
  const central = await localCentral(selection.root);
  if (central && !central.files)
    throw new PermanentError(`The central policy cannot be read: ${central.fault}`);
  const today = await folderPolicy(selection.root);
  // The setting that cannot be read may be the deny list.
  checkPolicy(today);
  const setup: ReviewSetup = {
    tokenBudget: budgets.RIFFLE_REVIEW_TOKENS,
    withoutContext: false,
    central,
    denyFiles: today.config.security.redact.denyFiles,
  };

  function estimate(): Promise<Estimate> {
    const settings = {
      ...setup,
      prices: pricesOf(environment),
      policies: otherPolicy ? 2 : 1,
      depth: today.config.review.depth,
    };
    return withProgress("Estimating", () =>
      estimateCosts(selection, options.estimate ? selection.changes : [], settings),
    );
  }
  return { environment, budgets, otherPolicy, setup, estimate };
}

async function run(selection: Selection, options: Options): Promise<void> {
  const { environment, budgets, otherPolicy, setup, ...prepared } = await prepare(selection, options);
  const folders = localFolders(process.env);
  const batch = await startRound(options, environment, tell);
  const { models, judge } = chooseModels(options, environment, batch);
  const estimate = await prepared.estimate();

  const ceiling = Math.min(budgets.RIFFLE_REPOSITORY_DAILY_TOKENS, budgets.RIFFLE_DAILY_TOKENS);
  const budget =
    options.budget ?? tokenBudget(Math.min(ceiling, Math.max(3 * estimate.run.tokens, setup.tokenBudget)));
  // The answers are kept in the repository's cache, so they expire with it and `riffle purge` removes them.
  const answers = join(folders.cache, prefixOf("cache", localData(selection.root).repo), "backtest");
  const forget = ({ head }: TracedChange) => rm(join(answers, head), { recursive: true, force: true });
  const spending = new Spending(budget);
  function setupFor({ head }: TracedChange): Setup {
    const book = new AnswerBook(join(answers, head));
    const asLive = billingAsLive();
    const bound = (model: Model) =>
      batch ? asLive(spending.limit(model)) : spending.limit(book.keeping(model));
    const bounded = { main: bound(models.main), verifier: bound(models.verifier) };
    return { ...setup, models: bounded, judge: bound(judge), onlyMatches: true };
  }
  if (options.afresh) await Promise.all(selection.sample.map(forget));
  tell(`Replaying ${selection.sample.length} of ${describeScope(selection)}.`);
  tell(`Estimate: ${describeCost(estimate.run)}. Budget: ${budget.words}.`);
  if (!batch) tell(`Ctrl-C is safe: the same command${options.afresh ? ", without --afresh," : ""} resumes.`);

  const { replays, stopped } = await replaySample(selection, setupFor, otherPolicy);
  const advice = spending.refusal ? "Run again with a larger --budget" : "Run again to go on";
  const stop = stopped && `The run stopped: ${stopped}. ${advice}; no answer is paid for twice.`;
  const waiting = await endRound(options, batch);
  if (waiting) {
    if (stop) tell(stop);
    if (!options.requests) process.exitCode = EXIT.incomplete;
    return print(options, [waiting], { ...listJson(selection, undefined), unanswered: batch?.unanswered });
  }

  const outcomes = await outcomesOf(selection, replays, "result");
  const finished = outcomes.filter(({ isUnfinished }) => !isUnfinished);
  // Unusable answers are forgotten, or every later run would replay them and fail in the same way.
  for (const [at, { change, result }] of replays.entries())
    if (result && !result.interruption && outcomes[at]?.isUnfinished) await forget(change);
  if (stop && !spending.refusal && finished.length === 0) throw new PermanentError(stop);
  const result: Backtest = {
    selection,
    outcomes,
    model: models.main.name,
    judge: judge.name,
    compared:
      options.policy === undefined
        ? undefined
        : { policy: options.policy, outcomes: await outcomesOf(selection, replays, "compared") },
    forecast: estimate.month(finished.map(({ change, cost }) => [change, cost])),
  };
  const page = resolve(options.out ?? join(folders.data, `backtest-${basename(selection.name)}.html`));
  print(options, resultText(result), resultJson(result, page));
  await writePrivate(page, await renderBacktest(result, Date.now()));
  if (options.output === "text") say(`The page: ${pathToFileURL(page)}`);
  if (options.saveCases) {
    const rows = replays.map(({ change, result }) => ({
      ...rowOf(selection, change),
      findings: result?.defects.length ? result.defects : null,
    }));
    await saveCases(options.saveCases, selection, rows);
  }
  if (stop) tell(stop);
  const isPartial = replays.some(({ result, compared }) =>
    [result, compared].some((run) => run?.artifact.status === "partial"),
  );
  const all = [...outcomes, ...(result.compared?.outcomes ?? [])];
  if (isPartial || all.some(({ isUnfinished }) => isUnfinished)) process.exitCode = EXIT.incomplete;
}

export async function backtest(path: string, options: Options): Promise<void> {
  await refuseOverwrite("--save-cases", options.saveCases, /^\{"repo":/);
  await refuseOverwrite("--out", options.out, /^<title>Riffle backtest: /m);
  const selection = await selectChanges(path, options, Date.now());
  const { sample, isShallow } = selection;
  if (isShallow)
    tell("This clone is shallow, so older changes are missing. git fetch --unshallow brings them.");
  if (!options.list && !options.estimate) {
    if (sample.length === 0) throw new PermanentError(whyEmpty(selection));
    return run(selection, options);
  }

  if (sample.length === 0) tell(whyEmpty(selection));
  const estimate =
    options.estimate && sample.length > 0 ? await (await prepare(selection, options)).estimate() : undefined;
  print(options, listText(selection, estimate), listJson(selection, estimate));
  const rows = sample.map((change) => rowOf(selection, change));
  if (options.saveCases) await saveCases(options.saveCases, selection, rows);
}
