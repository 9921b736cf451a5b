import { randomUUID } from "node:crypto";
import { relative } from "node:path";
import type { Cost } from "@riffle/engine/artifact/artifact";
import { billedTokens, billFor, errorsIn } from "@riffle/engine/artifact/rules";
import { PermanentError } from "@riffle/engine/errors";
import { Gateway } from "@riffle/engine/gateway/gateway";
import { Meter } from "@riffle/engine/gateway/meter";
import type { Lesson } from "@riffle/engine/learning/lessons";
import {
  LEAST_THREADS,
  type Proposal,
  proposeRules,
  readingQuestions,
} from "@riffle/engine/learning/propose";
import { renderRuleFile } from "@riffle/engine/learning/rule-file";
import { loadPolicy } from "@riffle/engine/policy/load";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import type { Prices } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { count } from "@riffle/engine/text/count";
import { countTokens } from "@riffle/engine/text/tokens";
import { type Budget, Spending } from "@riffle/eval/spending";
import { NO_USAGE } from "@riffle/models/answer";
import { createForges } from "@riffle/platforms/forges";
import { fromSettings } from "@riffle/review/dependencies";
import { tiersFor } from "@riffle/review/trusted-policy";
import { systemClock } from "@riffle/runtime/clock";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { pricesOf } from "@riffle/runtime/settings/models";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { type Deployment, openDeployment } from "../deployment.ts";
import { EXIT } from "../exit-codes.ts";
import { findRepository, originOf } from "../find-repository.ts";
import { createFile, isPresent, refuseLinks } from "../local/files.ts";
import { parseSince, tokenBudget } from "../options.ts";
import { dayOf, describeCost, sum } from "../output/figures.ts";
import { print, tell } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";
import { mapWithProgress, withProgress } from "../output/progress.ts";
import { policyRoot } from "../policy/folder-policy.ts";
import { withRetries } from "../review/retries.ts";
import { lessonsOf, remembered } from "./collect.ts";

interface Options {
  path: string;
  stage?: string;
  since: string;
  limit: number;
  estimate?: boolean;
  budget?: Budget;
  out?: string;
  output: "text" | "json";
}

const PARALLEL_CHANGES = 4;
/** What a model says of one thread, which it then reads again. */
const PREFERENCE_TOKENS = 50;
const PROPOSAL_TOKENS = 1500;

async function readLessons(deployment: Deployment, name: string, since: Date, limit: number) {
  const { environment, store } = deployment;
  const forges = createForges({ ...forgeSettings(environment), clock: systemClock });
  const ref = await findRepository(deployment, name);
  const forge = forges.open(ref, "read");
  const { changes, source, policy } = await withRetries(async () => {
    const [changes, commit, tiers] = await Promise.all([
      forge.listMergedChanges(since, limit),
      forge.readDefaultCommit(),
      tiersFor({ ...fromSettings(environment), forges, store }, forge),
    ]);
    const source = { ...tiers, repository: forge.repository, commit };
    return { changes, source, policy: await loadPolicy({ ...source, changedPaths: [] }) };
  });
  // The setting that cannot be read may be the list of files that no model is to see.
  const [error] = errorsIn(policy.problems);
  if (error)
    throw new PermanentError(`The policy of ${ref.path} has an error in ${error.file}: ${error.message}`);

  const redactor = createRedactor(redactionSettings(policy));
  const memory = remembered(policy, redactor, since);
  tell(`Reading ${count(changes.length, "change")} merged in ${ref.path} since ${dayOf(since.getTime())}.`);
  const oldestFirst = changes.toSorted((a, b) => a.number - b.number);
  const collected = await mapWithProgress("Reading the threads", oldestFirst, PARALLEL_CHANGES, (change) =>
    withRetries(() => lessonsOf(forge, change, redactor, memory.keys)),
  );
  const lessons = [...collected.flatMap(({ lessons }) => lessons), ...memory.lessons];
  const changedPaths = [...new Set(lessons.map(({ path }) => path).filter(Boolean))];
  return {
    ref,
    lessons,
    redactor,
    changes: changes.length,
    unreadable: sum(collected, ({ unreadable }) => unreadable),
    // The policy is loaded again, now with the rules of the folders that the threads are in.
    policy: await withRetries(() => loadPolicy({ ...source, changedPaths })),
  };
}

function estimateOf(lessons: readonly Lesson[], prices: Prices | undefined): Cost {
  const asked = readingQuestions(lessons).flatMap(({ question }) => question.turns);
  const said = lessons.length * PREFERENCE_TOKENS + (lessons.length && PROPOSAL_TOKENS);
  const inputTokens = sum(asked, ({ text }) => countTokens(text)) + said;
  return billFor({ ...NO_USAGE, inputTokens, outputTokens: said }, prices);
}

function ruleLines({ text, applyTo, threads }: Proposal): string[] {
  const scope = `  in ${applyTo.join(", ") || "every file"}, from ${count(threads.length, "thread")}:`;
  return [text, scope, ...threads.map(({ url }) => `    ${url}`), ""].map((line) => printableLine(line));
}

export async function learn(name: string | undefined, options: Options): Promise<void> {
  const since = new Date(parseSince(options.since, Date.now()));
  const root = await policyRoot(options.path);
  const file = options.out ? relative(root, options.out) : `.riffle/rules.d/learned-${dayOf(Date.now())}.md`;
  refuseLinks(root, file);
  if (!options.estimate && isPresent(root, file))
    throw new PermanentError(`${file} exists. Move it, or name another file with --out.`);
  const deployment = await openDeployment(options.stage);
  const { budgets, modelsFor } = fromSettings(deployment.environment);
  if (!options.estimate && !modelsFor({}))
    throw new PermanentError("No model is configured: set RIFFLE_MODEL, or use --estimate.");

  const history = await readLessons(deployment, name ?? (await originOf(root)), since, options.limit);
  const { ref, lessons, policy, redactor, changes, unreadable } = history;
  const edits = lessons.filter(({ kind }) => kind === "edit").length;
  const estimate = estimateOf(lessons, pricesOf(deployment.environment));
  const budget = options.budget ?? tokenBudget(budgets.RIFFLE_REVIEW_TOKENS);
  const facts = { version: 1, repository: ref.path, changes, threads: lessons.length, unreadable, estimate };
  const found = [
    `${count(edits, "comment")} led to an edit, and the team turned down ${count(lessons.length - edits, "finding")}.`,
    ...(unreadable > 0
      ? [`Left out: ${count(unreadable, "thread")} on code that the forge no longer serves.`]
      : []),
    `Estimate: ${describeCost(estimate)}. Budget: ${budget.words}.`,
  ];
  const main = modelsFor(policy.config.model)?.main;
  if (options.estimate || !main) return print(options, found, facts);
  tell(found.join("\n"));

  const model = new Spending(budget).limit(main);
  const meter = new Meter();
  const cost = (): Cost => ({ tokens: billedTokens(meter.usage), dollars: meter.usage.dollars });
  const result = await withProgress("Proposing rules", (progress) => {
    const cache = storeCache(diskStore(localFolders(process.env)), ref);
    const gateway = new Gateway({
      meter,
      models: { main: model, verifier: model },
      mask: redactor.mask,
      tokenBudget: Number.MAX_SAFE_INTEGER,
      progress: { cache, scope: "learn", runId: randomUUID() },
      onProgress: progress.followPart,
    });
    let read = 0;
    return proposeRules(lessons.length < LEAST_THREADS ? [] : lessons, policy, gateway, (threads) => {
      read += threads;
      progress.count(read, lessons.length, "threads");
    });
  });
  if ("failure" in result) {
    const advice = "Run again to go on, with a larger --budget if that ran out; no answer is paid for twice.";
    tell(`Stopped after ${describeCost(cost())}: ${result.reason}. ${advice}`);
    process.exitCode = EXIT.incomplete;
    return;
  }

  const { rules, unfounded } = result;
  if (rules.length > 0) createFile(root, file, renderRuleFile(rules), () => {});
  const outcome =
    rules.length > 0
      ? `Wrote ${count(rules.length, "rule")} to ${file}. Check each against its threads, then commit the file.`
      : `No new convention shows in ${LEAST_THREADS} threads or more, so nothing was written.`;
  print(
    options,
    [
      ...rules.flatMap(ruleLines),
      ...(unfounded > 0 ? [`Left out: ${count(unfounded, "rule")} with too few threads.`] : []),
      outcome,
      `Cost: ${describeCost(cost())}.`,
    ],
    {
      ...facts,
      cost: cost(),
      file: rules.length > 0 ? file : null,
      rules: rules.map(({ threads, ...rule }) => ({
        ...rule,
        threads: threads.map(({ text, ...cited }) => cited),
      })),
    },
  );
}
