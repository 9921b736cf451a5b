import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { purposeOf, sectionOf } from "../../support/scripted-answers.ts";
import { BAD_LOOP, CLEAN, cart, GATE, LOOP } from "../shop.ts";
import { blameFirstRemark } from "./remarks.ts";

const AT_LOOP = { path: "src/cart.js", line: 3 };
const REMARK = "This runs one step too far.";

onBothForges("people's comments", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  it("open no second thread, while the finding counts and links to theirs", async () => {
    blameFirstRemark(world);
    const change = world.open(BAD_LOOP);
    const theirs = change.startThread(AT_LOOP, REMARK, { by: "colleague" });
    await world.settle();
    const link = new RegExp(
      `Already raised\\*\\* by \\[\`colleague\`\\]\\(<http\\S+${theirs.comments[0]!.id}>\\)`,
    );
    expect(summaryOf(change)).toMatch(link);
    expect(world.prompts.filter((prompt) => prompt.includes(REMARK)).map(purposeOf)).toEqual(["verify"]);

    change.resolve(theirs, { by: "colleague" });
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 3 }) });
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "failure"]);
    expect(summaryOf(change)).toMatch(link);
  });

  it("silence nothing when they are about something else", async () => {
    const change = world.open(BAD_LOOP);
    change.startThread(AT_LOOP, "Could this be a reduce?", { by: "colleague" });
    await world.settle();
    expect(sectionOf(world.prompts.at(-1)!, "Remarks by others")).toContain("a reduce?");
    expect(threadsOf(change)).toHaveLength(1);
  });

  it.each(["outsider", "reader"])("silence nothing and reach no model from an %s", async (by) => {
    blameFirstRemark(world);
    const change = world.open(BAD_LOOP);
    change.startThread(AT_LOOP, REMARK, { by });
    change.comment(REMARK, { by });
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
    expect(world.prompts.join()).not.toContain(REMARK);
  });
});
