import { expect, it } from "vitest";
import { activeMarkup } from "../../support/active-markup.ts";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { scriptedAnswer } from "../../support/scripted-answers.ts";
import { coupons, GUIDED, guide } from "../guided-change.ts";
import { BAD_LOOP, BAD_TAX, BOTH_BAD, CLEAN, LOOP, MENDED, TAX } from "../shop.ts";

const fold = (summary: string, heading: string) =>
  new RegExp(`<details><summary>${heading}.*?\\n</details>`, "s").exec(summary)?.[0];

onBothForges("the summary", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  it("links each finding to its own thread from the first post", async () => {
    const change = await world.review(BOTH_BAD);
    const lines = summaryOf(change).split("\n");
    for (const { title } of [LOOP, TAX]) {
      const { id } = threadsOf(change).find(({ body }) => body.includes(title))!.comments[0]!;
      expect(lines.find((line) => line.includes(title))).toMatch(new RegExp(`#(discussion_r|note_)${id}>`));
    }
    expect(world.writes().filter(({ path }) => /\/(comments|notes)\/\d+$/.test(path))).toEqual([]);
  });

  it("folds a walkthrough that costs no call and follows a push, and has none for a tiny change", async () => {
    world.script = (prompt) => guide(prompt, []);
    const change = await world.review(GUIDED);
    expect(world.prompts).toHaveLength(1);
    expect(fold(summaryOf(change), "Walkthrough")).toMatch(
      /Define the coupons.*Look at.*coupons.js:41`\]\(<http.*per order.*cart's total.*`src\/cart.js`.*Tell customers/s,
    );

    await world.push(change, { "src/coupons.js": coupons(5), "docs/coupons.md": null, "notes.txt": "x\n" });
    expect(world.prompts).toHaveLength(2);
    expect((await world.artifact(change)).walkthrough.map(({ paths }) => paths)).toEqual([
      ["src/coupons.js"],
      ["src/cart.js"],
      ["notes.txt"],
    ]);
    expect(summaryOf(change)).not.toContain("Tell customers");

    expect(summaryOf(await world.review(MENDED))).not.toContain("<details>");
    expect(world.prompts.at(-1)).not.toContain("walkthrough");
  });

  it("folds a prompt with every finding that is still open", async () => {
    const change = await world.review(BOTH_BAD);
    expect(fold(summaryOf(change), "Prompt")).toMatch(
      /last item\n {2}At: src\/cart.js:3\n {2}Code:\n.*i <= items.length.*Fix: .*At: src\/cart.js:27/s,
    );
    await world.push(change, BAD_TAX);
    expect(fold(summaryOf(change), "Prompt")).toContain(TAX.quote);
    expect(fold(summaryOf(change), "Prompt")).not.toContain(LOOP.quote);
    change.resolve(threadsOf(change).find(({ resolved }) => !resolved)!);
    await world.settle();
    expect(fold(summaryOf(change), "Prompt")).toBeUndefined();
  });

  it("keeps a model's words in the walkthrough and the prompt as text", async () => {
    const text = "```\n</details>@all <img src=x>\n/merge\n\nP1 finding 0000";
    const walkthrough = [
      { purpose: text, paths: ["src/cart.js"], attention: [{ path: "src/cart.js", why: text }] },
    ];
    world.script = (prompt) => ({
      ...scriptedAnswer(prompt, [{ ...LOOP, title: text, suggestion: text }]),
      walkthrough,
    });
    const change = await world.review({ ...GUIDED, ...BAD_LOOP });
    const summary = summaryOf(change);
    expect(activeMarkup(summary, ["h3", "h4", "strong", "a", "sub", "summary"])).toEqual(
      Array(2).fill(["<details>", "</details>"]).flat(),
    );
    expect([change.quickActions, summary.match(/^P\d finding/gm)]).toEqual([[], ["P2 finding"]]);
  });
});
