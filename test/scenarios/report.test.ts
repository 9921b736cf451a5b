import { expect, it } from "vitest";
import { findReview } from "../../cli/report/data/find-review.ts";
import { readReport } from "../../cli/report/data/read-report.ts";
import { onBothForges } from "../support/both-forges.ts";
import { threadsOf } from "../support/posted.ts";
import { talkIn } from "./conversation/talk.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, LOOP, MENDED, TAX } from "./shop.ts";

onBothForges("the report", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  const findings = async () => {
    const report = await readReport(world.store, { name: "", now: 0 });
    return [LOOP, TAX].flatMap(({ title }) => report.findings.filter((finding) => finding.title === title));
  };
  const fates = async () => (await findings()).map(({ fate }) => fate);

  it("counts a finding once, through its repeats, its fix and its return", async () => {
    const change = await world.review(BAD_LOOP);
    await world.push(change, BOTH_BAD);
    expect(await fates()).toEqual(["open", "open"]);
    await world.push(change, MENDED);
    expect(await fates()).toEqual(["fixed", "fixed"]);
    await world.push(change, BAD_LOOP);
    expect(await fates()).toEqual(["open", "fixed"]);

    const { runId, change: stored } = await world.artifact(change);
    const found = await findReview(world.store, stored.url!);
    expect([found!.review.runId, found!.otherRuns.length]).toEqual([runId, 3]);
  });

  it("shows a dismissal at once, and thumbs and resolved threads after the merge", async () => {
    const change = await world.review(BOTH_BAD);
    await talkIn(world).reply(change, "/riffle dismiss false_positive the list is padded");
    expect(await fates()).toEqual(["dismissed", "open"]);
    change.react(threadsOf(change)[1]!.comments[0]!, "up");
    change.resolve(threadsOf(change)[1]!);
    change.merge();
    await world.settle();
    expect(await findings()).toMatchObject([
      { fate: "dismissed", up: 0 },
      { fate: "resolved", up: 1 },
    ]);
  });
});
