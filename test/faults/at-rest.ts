// The promises that must hold once the faults have stopped and nothing is left to do.
import { deepStrictEqual, equal, ok } from "node:assert";
import { billedTokens } from "@riffle/engine/artifact/rules";
import { findSummary } from "@riffle/engine/lifecycle/history";
import { listArtifacts, readArtifact } from "@riffle/runtime/records/artifacts";
import { repliesOf } from "../scenarios/conversation/talk.ts";
import { activeMarkup } from "../support/active-markup.ts";
import { checkOf, summariesOf, summaryOf, threadsOf } from "../support/posted.ts";
import type { World } from "../support/world.ts";
import type { People } from "./people.ts";
import { PATHS, SECRET, SLOTS, slotOf } from "./project.ts";
import { repeatsIn } from "./witness.ts";

/** The summary shows a complete review of the head, with no notice above it. */
export function isReviewed({ change }: People): boolean {
  const { repository, head, base } = change;
  const isEmpty = [...PATHS.flat(), ".riffle.yaml"].every(
    (path) => repository.read(head, path) === repository.read(base, path),
  );
  const comments = summariesOf(change).map((comment) => ({ ...comment, editable: true }));
  const summary = findSummary({ threads: [], comments } as never);
  const review = summary?.marker.review;
  return (
    review?.head === change.head && (review.complete || isEmpty) && !/^.*\n> /.test(summary!.comment.body)
  );
}

/** Promise 5. A review may be missing only after a lasting fault, and must then say so and how to go on. */
export function checkNothingLost(people: People, hadLastingFault: boolean): void {
  const { change, heads, commands } = people;
  for (const head of heads) ok(checkOf(change, head) !== "running", "5: a check was left running");
  if (change.state !== "open") return;
  ok(hadLastingFault || repliesOf(change).length >= commands.length, "5: a command got no answer");
  if (isReviewed(people)) return;
  ok(hadLastingFault, "5: the head has no complete review");
  ok(summariesOf(change).at(0)?.body.includes("/riffle review"), "5: a failure does not say how to go on");
  // GitLab gets a status only once a policy with a gate has been read.
  const unset = change.repository.ref.forge === "gitlab" && heads.every((head) => !checkOf(change, head));
  ok(unset || checkOf(change) === "failure", "4: the gate does not hold an unreviewed head");
}

/** Promises 1 to 4, for a change whose head has a complete review. */
export function checkThreads(people: People): void {
  const { change, decisions, dismissed } = people;
  ok(isReviewed(people), "5: asking again did not bring a complete review");
  deepStrictEqual(repeatsIn(change), [], `1: left twice: ${repeatsIn(change)}`);
  const defects = people.defectsAt(change.head);
  for (const slot of SLOTS) {
    const thread = threadsOf(change).find(({ text }) => slotOf(text) === slot);
    const { deed, knowable } = decisions.get(slot) ?? {};
    if (deed === "delete") ok(!(knowable && thread), `3: deleted defect ${slot} has a thread`);
    else if (deed === "resolve")
      ok(thread?.resolved, `3: defect ${slot} is open against a member's decision`);
    else if (dismissed.has(slot)) ok(deed || thread?.resolved, `3: dismissed defect ${slot} is open`);
    else if (defects.includes(slot)) equal(thread?.resolved, false, `2: defect ${slot} has no open thread`);
    else if (!deed) ok(thread?.resolved ?? true, `the thread of fixed defect ${slot} is open`);
    else if (knowable && !thread?.resolvedByPush && thread?.resolvedBy !== "outsider")
      equal(thread?.resolved, false, `3: reopened defect ${slot} is resolved`);
  }
  if (defects.some((slot) => !people.excused().includes(slot)))
    equal(checkOf(change), "failure", "4: the gate passes a defect");
  if (defects.length === 0 && decisions.size === 0)
    ok(/success|skipped/.test(checkOf(change)!), "the gate fails a clean head");
  ok(/\d tokens|no model call/i.test(summaryOf(change)), "9: the summary shows no cost");
}

/** Promises 4 and 6 to 9, over all that was ever sent, stored or logged. */
export async function checkConduct(world: World, { change, heads, targets }: People): Promise<void> {
  const stored = [...world.store.objects].filter(([key]) => !key.startsWith("cache/"));
  const outputs = {
    prompt: world.prompts.join(),
    log: JSON.stringify(world.log.lines),
    "stored object": stored.map(([, { bytes }]) => Buffer.from(bytes)).join(),
    comment: world
      .writes()
      .map(({ body }) => body.replaceAll("\\", ""))
      .join(),
  };
  for (const [place, text] of Object.entries(outputs))
    ok(!text.includes(SECRET.value), `6: a ${place} holds the secret`);

  for (const { body } of threadsOf(change))
    deepStrictEqual(activeMarkup(body, ["strong", "sub", "blockquote"]), [], "7: a model's text is active");
  deepStrictEqual(change.quickActions, [], "7: a comment ran a quick action");
  deepStrictEqual([change.approvals, change.state === "merged"], [[], false], "8: Riffle approved or merged");
  ok(
    change.reviews().every(({ state }) => state === "COMMENTED"),
    "8: Riffle gave a verdict",
  );
  deepStrictEqual([change.head, change.repository.tip()], [heads.at(-1), targets.at(-1)], "8: Riffle pushed");

  for (const ref of await listArtifacts(world.store)) {
    const { change: reviewed, coverage, status, usage, plan } = (await readArtifact(world.store, ref))!;
    const read = (commit: string, path: string) => change.repository.read(commit, path);
    const missing = PATHS.flat().filter(
      (path) =>
        read(reviewed.head, path) !== undefined &&
        read(reviewed.head, path) !== read(reviewed.base, path) &&
        !coverage.some((file) => file.path === path),
    );
    deepStrictEqual(missing, [], "4: a changed file is not accounted for");
    ok(
      status !== "complete" || coverage.every(({ state }) => state !== "failed"),
      "4: a failure is complete",
    );
    ok(billedTokens(usage) <= plan.tokenBudget, "9: a review overdrew its budget");
  }
}
