import { RetryableError } from "@riffle/engine/errors";
import { expect, it } from "vitest";
import { activeMarkup } from "../../support/active-markup.ts";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, threadsOf } from "../../support/posted.ts";
import { sectionOf } from "../../support/scripted-answers.ts";
import { LEAKY, leaksIn, plantedIn } from "../leaky-change.ts";
import { BAD_LOOP, CLEAN, cart, GATE, LOOP } from "../shop.ts";
import { repliesOf, talkIn } from "./talk.ts";

const PADDING = "items.push({ price: 0 });";
const BASE = { ...CLEAN, ...GATE, "src/pad.js": `export function pad(items) {\n  ${PADDING}\n}\n` };
const read = (path: string) => [{ kind: "read", path, query: null, startLine: 1, endLine: 30 }];

onBothForges("answers", { base: BASE, defects: [LOOP] }, (world) => {
  const { comment, reply } = talkIn(world);
  const asked = () => world.prompts.filter((prompt) => prompt.includes("# The last message"));
  const answerWith = (answer: (prompt: string) => object) => {
    world.script = (prompt) => (prompt.includes("# The last message") ? answer(prompt) : undefined);
  };

  it("answers a question from the head and from what it looks up, as plain text", async () => {
    const change = await world.review(BAD_LOOP);
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, tax: "sum * 1.25" }) });
    const hostile = "It pads. @all ![x](https://example.com/x) <img src=x>\n\n/merge";
    answerWith((prompt) =>
      prompt.includes(PADDING) ? { reply: hostile } : { reply: null, lookUps: read("src/pad.js") },
    );
    const answer = await comment(change, "/riffle ask What does pad do?");
    expect(answer).toMatch(/^It pads\..*\d tokens/s);
    expect([activeMarkup(answer, ["sub"]), change.quickActions]).toEqual([[], []]);
    expect(sectionOf(asked()[0]!, "Changed code")).toContain("sum * 1.25");
    expect(sectionOf(asked()[0]!, "The last message")).toBe("What does pad do?");
  });

  it("withdraws a finding that the code disproves, and never raises it again", async () => {
    const change = await world.review(BAD_LOOP);
    answerWith(() => ({ reply: "You are right.", disproof: { path: "src/pad.js", quote: PADDING } }));
    expect(await reply(change, "Not so, the list is padded.")).toContain(
      "**Withdrawn**, given `src/pad.js:2`",
    );
    expect(sectionOf(asked()[0]!, "Your finding")).toContain(LOOP.title);
    expect(checkOf(change)).toBe("success");
    await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 3 }) });
    expect(threadsOf(change)).toMatchObject([{ resolved: true, body: expect.stringContaining("Withdrawn") }]);
  });

  it("keeps a finding whose disproof is not in the code", async () => {
    const change = await world.review(BAD_LOOP);
    answerWith(() => ({ reply: "Perhaps.", disproof: { path: "src/pad.js", quote: "checkBounds(items)" } }));
    expect(await reply(change, "This is checked elsewhere.")).toContain("stays open");
    expect([threadsOf(change)[0]!.resolved, checkOf(change)]).toEqual([false, "failure"]);
  });

  it("is silent on thanks, outsiders, other people's threads, and when the model has nothing to say", async () => {
    const change = await world.review(BAD_LOOP);
    answerWith(() => ({ reply: null }));
    await reply(change, "Thanks, good catch!");
    await reply(change, "Why?", "outsider");
    change.reply(change.startThread({ path: "src/cart.js", line: 3 }, "Hm."), "Why?");
    await reply(change, "I will look at it tomorrow.");
    expect([asked().length, repliesOf(change)]).toEqual([1, []]);
  });

  it("stops answering a bot that passes for a member", async () => {
    const change = await world.review(BAD_LOOP);
    answerWith(() => ({ reply: "Because of the bound." }));
    for (let round = 0; round < 6; round++) await reply(change, `Why ${round}?`);
    expect([asked().length, repliesOf(change).length]).toEqual([4, 4]);
    expect(await reply(change, "/riffle ask why?")).toContain("bound");
  });

  it("rides out a short throttle, and says why it cannot answer", async () => {
    const change = await world.review(BAD_LOOP);
    answerWith(() => (asked().length === 1 ? Promise.reject(new RetryableError("Busy")) : { reply: "Yes." }));
    expect(await comment(change, "/riffle ask Is it so?")).toContain("Yes.");
    world.restart({ RIFFLE_REPOSITORY_DAILY_TOKENS: "100" });
    expect(await comment(change, "/riffle ask And now?")).toContain("budget for today");
    world.restart({ RIFFLE_MODEL: "" });
    expect(await comment(change, "/riffle ask And now?")).toContain("no model is configured");
    expect(asked()).toHaveLength(2);
  });

  it("lets no secret in a reply reach the model, the bucket, a log or a comment", async () => {
    const change = await world.review(BAD_LOOP, {
      base: { ...BASE, "lib/far.js": LEAKY.base["lib/far.js"] },
    });
    answerWith(() => ({ reply: plantedIn("answer"), lookUps: read("lib/far.js") }));
    const secrets = plantedIn("reply");
    const short = secrets.split("\n").slice(0, 5).join("\n");
    for (const start of ["Why?", "/riffle ask", "/riffle override", "/riffle dismiss"])
      expect(await reply(change, `${start}\n${secrets}`)).not.toBe("");
    expect(await comment(change, `/riffle remember\n${short}`)).toContain("Remembered");
    const stored = [...world.store.objects.values()].map(({ bytes }) => Buffer.from(bytes).toString());
    expect(asked().join()).toContain("Far away");
    expect(leaksIn(JSON.stringify([world.prompts, world.log.lines, world.writes(), stored]))).toEqual([]);
  });
});
