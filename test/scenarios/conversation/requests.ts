import { RetryableError } from "@riffle/engine/errors";
import { MINUTE } from "@riffle/runtime/clock";
import { expect, it } from "vitest";
import { activeMarkup } from "../../support/active-markup.ts";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { scriptedAnswer, sectionOf } from "../../support/scripted-answers.ts";
import { GUIDED, guide } from "../guided-change.ts";
import { leaksIn, plantedIn } from "../leaky-change.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, cart, LOOP, TAX } from "../shop.ts";
import { repliesOf, talkIn } from "./talk.ts";

const FOCUS = "The subject that this review was asked for";
const LINES = "The lines that this thread is on";

onBothForges("requests", { base: CLEAN, defects: [LOOP] }, (world) => {
  const { comment, reply } = talkIn(world);
  const last = (heading: string) => sectionOf(world.prompts.at(-1)!, heading);
  const answerWith = (text: string) => {
    world.script = (prompt) =>
      /^# Task\n(A member|Propose)/m.test(prompt) ? { reply: text } : guide(prompt, [LOOP]);
  };

  it("answers on a line with that line and its thread, also after the line has changed", async () => {
    answerWith("It is the rate.");
    const change = await world.review(BOTH_BAD);
    const thread = change.startThread({ path: "src/cart.js", line: 27 }, "This looks odd.");
    const ask = (question: string) => {
      change.reply(thread, `/riffle ask ${question}`);
      return world.settle();
    };
    await ask("What is this?");
    expect(last(LINES)).toMatch(/^src\/cart.js:27\nIt is about this code:\n {2}return sum \* 12;\n/);
    expect(last("Earlier, from someone else")).toBe("This looks odd.");
    expect(
      change
        .threads()
        .find(({ id }) => id === thread.id)!
        .comments.at(-1)!.body,
    ).toContain("the rate");

    await world.push(change, { "src/cart.js": cart({ tax: TAX.quote, above: 2 }) });
    await ask("And here?");
    expect(last(LINES)).toMatch(/^src\/cart.js:29\nIt is about this code:\n {2}return sum \* 12;\n/);
    await world.push(change, { "src/cart.js": cart({ tax: "sum * 1.25", above: 4 }) });
    await ask("Better?");
    expect(last(LINES)).toMatch(
      /^src\/cart.js:31\n.*since changed:\n {2}return sum \* 12;.*31 +return sum \* 1.25/s,
    );

    change.startThread({ path: "src/cart.js", line: 27, side: "old" }, "/riffle ask Why did this go?");
    await world.settle();
    expect(last(LINES)).toContain("about removing this code:\n  return sum * 1.2;");
  });

  it("proposes a description from the template and the review, and edits nothing", async () => {
    answerWith("Add coupons\n\n## Why\n```\n@all, see #1\n/merge");
    const base = { ...CLEAN, ".github/PULL_REQUEST_TEMPLATE.md": "## Why\n" };
    const change = await world.review(GUIDED, { base });
    const before = world.writes().length;
    const proposed = await comment(change, "/riffle describe");
    expect(proposed).toMatch(/\n````\nAdd coupons\n\n## Why\n.*\d tokens/s);
    expect([activeMarkup(proposed, ["sub"]), change.quickActions]).toEqual([[], []]);
    expect(world.writes()).toHaveLength(before + 1);
    expect(last("The team's template")).toBe("## Why");
    expect(last("What your review said of the whole change")).toContain("Tell customers");
    await comment(change, "/riffle describe in German");
    expect(last("The last message")).toBe("in German");
    world.restart({ RIFFLE_MODEL: "" });
    expect(await comment(change, "/riffle describe")).toContain("no model is configured");
  });

  it("reads a reviewed change again with a focus, through a throttle, and for that review alone", async () => {
    const change = await world.review(BOTH_BAD);
    const before = world.prompts.length;
    await comment(change, "/riffle review again, please");
    expect(world.prompts).toHaveLength(before);

    world.script = (prompt) => {
      if (world.prompts.length === before + 1) throw new RetryableError("Busy", { retryAfterMs: 1000 });
      return scriptedAnswer(
        prompt,
        sectionOf(prompt, FOCUS) === "the tax" ? [{ ...TAX, severity: "minor" }] : [],
      );
    };
    expect(await comment(change, "/riffle review the tax")).toContain("with this focus: the tax");
    world.clock.advance(5 * MINUTE);
    await world.sweep();
    await world.settle();
    expect(threadsOf(change).map(({ line }) => line)).toEqual([3, 27]);
    expect(summaryOf(change)).toContain("**Focus:** the tax");

    const focused = world.prompts.length;
    await world.push(change, { "src/more.js": "export const more = 1;\n" });
    expect(world.prompts.slice(focused).map((prompt) => sectionOf(prompt, FOCUS))).toEqual([""]);
    expect(summaryOf(change)).not.toContain("Focus");
  });

  it("gives each of two quick commands its own focus, with secrets masked", async () => {
    const change = await world.review(BAD_LOOP);
    const [secret] = plantedIn("reply").split("\n");
    expect(leaksIn(secret!)).not.toEqual([]);
    await comment(change, `/riffle review rounding\n/riffle full review leaks of ${secret}`);
    expect([...new Set(world.prompts.map((prompt) => sectionOf(prompt, FOCUS).slice(0, 8)))]).toEqual([
      "",
      "rounding",
      "leaks of",
    ]);
    const stored = [...world.store.objects.values()].map(({ bytes }) => Buffer.from(bytes).toString());
    expect(leaksIn(JSON.stringify([world.prompts, world.log.lines, world.writes(), stored]))).toEqual([]);
  });

  it("points a member to the command in one line, and does nothing else", async () => {
    const change = await world.review(BAD_LOOP);
    const before = world.prompts.length;
    await comment(change, "@riffle review", "outsider");
    await comment(change, "> @riffle review\n\nThat does not work.");
    expect(repliesOf(change)).toEqual([]);
    expect(await comment(change, "@riffle review")).toMatch(/^[^\n]*`\/riffle review`\.$/);
    expect(await reply(change, "Don't flag this again.")).toMatch(/^[^\n]*`\/riffle dismiss[^\n]*$/);
    expect([world.prompts.length, threadsOf(change)[0]!.resolved]).toEqual([before, false]);
  });
});
