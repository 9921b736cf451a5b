import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, cart, LOOP, TAX } from "../shop.ts";

onBothForges("posting", { base: CLEAN, defects: [LOOP] }, (world) => {
  it("comments on added, removed and unchanged lines of a renamed file", async () => {
    world.defects = [
      LOOP,
      { quote: "sum * 1.2", side: "old", title: "The tax rate was dropped" },
      { quote: "function withTax", title: "The name now misleads" },
    ];
    const moved = cart({ above: 2, loop: LOOP.quote, tax: "sum" });
    const change = await world.review({ "src/cart.js": null, "R&D/my basket.js": moved });
    expect(
      threadsOf(change)
        .map(({ path, side, line }) => `${path} ${side} ${line}`)
        .sort(),
    ).toEqual(["R&D/my basket.js new 28", "R&D/my basket.js new 5", "R&D/my basket.js old 27"]);
  });

  it("comments on several lines, with a suggestion that replaces exactly those", async () => {
    const [, declaration, loop] = BAD_LOOP["src/cart.js"].split("\n");
    const replacement = "  const sum = items.reduce((all, item) => all + item.price, 0);";
    world.defects = [{ ...LOOP, quote: `${declaration}\n${loop}`, replacement }];
    const [thread] = threadsOf(await world.review(BAD_LOOP));
    const fence = world.forge === "github" ? "suggestion" : "suggestion:-1+0";
    expect(thread).toMatchObject({ startLine: 2, line: 3 });
    expect(thread!.body).toContain(`\`\`\`${fence}\n${replacement}\n\`\`\``);
  });

  it("indents a suggestion as its line is, and offers none that doubles a neighbour", async () => {
    const files = { "pay.py": "def pay(a, b):\n    log(a)\n    total = a - b\n    return total\n" };
    const bodyWith = async (replacement) => {
      world.defects = [{ quote: "total = a - b", replacement }];
      return threadsOf(await world.review(files))[0]!.body;
    };
    expect(await bodyWith("total = a + b")).toMatch(/```suggestion.*\n {4}total = a \+ b\n```/);
    expect(await bodyWith("    total = a + b\n    return total")).not.toMatch(
      /```suggestion.*\n.*\n.*return total/,
    );
  });

  it("keeps the shape of a Chinese sentence that holds an annotation", async () => {
    world.defects = [{ ...LOOP, title: "缺少@Transactional注解，事务不会回滚" }];
    const change = await world.review(BAD_LOOP);
    for (const text of [threadsOf(change)[0]!.body, summaryOf(change)])
      expect(text).toContain("缺少`@Transactional`注解，事务不会回滚");
  });

  it("narrows a range that leaves its hunk, and then suggests nothing", async () => {
    const lines = cart({ loop: LOOP.quote }).split("\n");
    const edited = lines.with(10, "export const rate5 = 55;");
    world.defects = [{ ...LOOP, quote: edited.slice(2, 11).join("\n"), replacement: "  return 0;" }];
    const threads = threadsOf(await world.review({ "src/cart.js": edited.join("\n") }));
    expect(threads).toHaveLength(1);
    expect(threads[0]!.line! - threads[0]!.startLine!).toBeLessThan(8);
    expect(threads[0]!.body).not.toContain("```");
    expect(world.writes().filter(({ status }) => status >= 400)).toEqual([]);
  });

  it("puts a finding on a line outside the diff into the summary", async () => {
    world.defects = [
      LOOP,
      { quote: "rate3 = 3", title: "This rate is now unused", impact: "Dead code misleads." },
    ];
    const change = await world.review(BAD_LOOP);
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).toMatch(/Without a thread.*now unused · `src\/cart.js:9`.*Dead code misleads/s);
    expect(world.writes().filter(({ status }) => status >= 400)).toEqual([]);
  });

  it("posts ten comments at most, in one batch on GitHub, and brings no more with the next push", async () => {
    const names = Array.from({ length: 13 }, (_, index) => `step${String.fromCharCode(65 + index)}`);
    world.defects = names.map((quote, index) => ({ quote, severity: index === 0 ? "info" : "major" }));
    const change = await world.review(
      Object.fromEntries(names.map((name) => [`src/${name}.js`, `${name}();\n`])),
    );
    expect(threadsOf(change)).toHaveLength(10);
    for (const name of names) expect(summaryOf(change)).toContain(`src/${name}.js:1`);
    if (world.forge === "github") {
      expect(change.reviews()).toMatchObject([{ state: "COMMENTED", commit: change.head }]);
      expect(world.writes().length).toBeLessThanOrEqual(5);
    }

    await world.push(change, { "src/more.js": "export const more = 1;\n" });
    expect(threadsOf(change)).toHaveLength(10);
    expect(summaryOf(change)).toContain("13 still open");
  });

  it("waits as long as a rate limit asks", async () => {
    world.defects = [LOOP, TAX];
    const times: number[] = [];
    const on = /^POST .*\/(reviews|discussions)$/;
    world.sim.faults.onRequest(
      ({ method, path }) => void (on.test(`${method} ${path}`) && times.push(world.clock.now())),
    );
    world.sim.faults.add({ on, status: "rate-limit", retryAfterSeconds: 300 });
    expect(threadsOf(await world.review(BOTH_BAD))).toHaveLength(2);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(300_000);
  });

  it("is not blocked by a review that it left unsubmitted", async () => {
    const change = world.open(BAD_LOOP);
    change.leavePendingReview();
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("says nothing on a draft or a closed change, and reviews a draft once it is ready", async () => {
    const [draft, closed] = [world.open(BAD_LOOP, { draft: true }), world.open(BAD_LOOP)];
    closed.close();
    await world.settle();
    expect([draft.comments(), closed.comments(), world.prompts]).toEqual([[], [], []]);
    draft.setDraft(false);
    await world.settle();
    expect(threadsOf(draft)).toHaveLength(1);
  });
});
