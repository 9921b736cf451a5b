import { billedTokens } from "@riffle/engine/artifact/rules";
import { touchedPaths } from "@riffle/engine/change/change";
import { answer } from "@riffle/engine/conversation/answer";
import type { Overview } from "@riffle/engine/conversation/description";
import { RetryableError } from "@riffle/engine/errors";
import { ownThread } from "@riffle/engine/lifecycle/history";
import { hasMask } from "@riffle/engine/redaction/secrets";
import { phrase } from "@riffle/engine/render/neutralize";
import { count } from "@riffle/engine/text/count";
import { paragraphs } from "@riffle/engine/text/lines";
import { MINUTE } from "@riffle/runtime/clock";
import { readArtifact } from "@riffle/runtime/records/artifacts";
import { dailyAllowance } from "@riffle/runtime/records/budget";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import type { Reply } from "@riffle/runtime/records/replies";
import { storeCache } from "@riffle/runtime/store/cache";
import { readSurroundings } from "../surroundings.ts";
import { noteWithdrawal } from "./memory.ts";
import { readFindings, readPolicy, settling, type Turn } from "./turn.ts";

/** Later commands, `pause` among them, wait behind a retry. */
const LONGEST_WAIT_MS = MINUTE;

export async function describe(turn: Turn, wishes: string): Promise<Reply | undefined> {
  const {
    dependencies: { store },
    job,
    change,
  } = turn;
  const { run } = await readRecord(store, changeSlot(job));
  const review = run?.head === change.head && (await readArtifact(store, { ...job, runId: run.id }));
  // It is about the whole change, wherever it was asked for.
  return respond({ ...turn, thread: undefined }, wishes, review || {});
}

/** Answers a command, or without a `question` a reply in one of Riffle's threads. */
export async function respond(
  turn: Turn,
  question?: string,
  describing?: Overview,
): Promise<Reply | undefined> {
  const { dependencies, forge, change, comment, thread, key, attempt } = turn;
  const { store, budgets, clock } = dependencies;
  const diff = await forge.readDiff(change);
  const [{ policy, commit, mask }, earlier] = await Promise.all([
    readPolicy(turn, touchedPaths(diff.files)),
    readFindings(turn),
  ]);
  const models = dependencies.modelsFor(policy.config.model);
  if (!models && question === undefined) return undefined;

  const marker = thread && ownThread(thread)?.marker;
  const finding = earlier.find(({ fingerprint }) => fingerprint === marker?.finding.fingerprint);
  const result = await answer(
    {
      message: question ?? comment.body,
      asked: question !== undefined,
      before: thread?.comments.slice(0, thread.comments.indexOf(comment)) ?? [],
      finding,
      place: thread?.place,
      describing,
      // A model cannot judge a secret that it is not shown, and a thread that a person reopened stays open.
      mayWithdraw: finding?.standing === "open" && marker?.state === "open" && !hasMask(finding.evidence),
    },
    {
      changeId: key,
      runId: key,
      diff,
      policy,
      trustedCommit: commit,
      surroundings: models && (await readSurroundings(forge, change, policy, dependencies)),
      earlier,
      tokenBudget: budgets.RIFFLE_REVIEW_TOKENS,
    },
    {
      repository: forge.repository,
      cache: storeCache(store, forge.ref),
      models,
      allowance: dailyAllowance(store, forge.ref, budgets, clock),
      signal: attempt.signal,
    },
  );
  const { modelCalls, inputTokens, outputTokens } = result.usage;
  attempt.log.measure({ ModelCalls: modelCalls, InputTokens: inputTokens, OutputTokens: outputTokens });

  if ("failure" in result) {
    const { cause, retryAfterMs } = result.interruption ?? {};
    const passes = cause === "stopped" || (cause === "throttled" && (retryAfterMs ?? 0) <= LONGEST_WAIT_MS);
    if (passes && !attempt.last) throw new RetryableError(result.failure, { retryAfterMs });
    return { body: `Riffle could not answer: ${phrase(result.failure)}` };
  }
  if (!result.body) return undefined;
  const cost = `<sub>${count(billedTokens(result.usage), "token")}</sub>`;
  if (!result.withdrawn || !finding) return { body: paragraphs(result.body, cost) };
  const reach = await noteWithdrawal(turn, finding, mask(question ?? comment.body));
  return settling(turn, finding, "withdrawn", policy, paragraphs(`${result.body} ${reach}`, cost));
}
