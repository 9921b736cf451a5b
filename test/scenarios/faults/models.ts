import { HOUR, MINUTE } from "@riffle/runtime/clock";
import { afterAll, expect, it } from "vitest";
import { reply, startModelServer } from "../../simulators/model.ts";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { purposeOf, scriptedAnswer } from "../../support/scripted-answers.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, GATE, LOOP, MENDED, TAX } from "../shop.ts";

const answer = ({ text }) => scriptedAnswer(text, [LOOP]);
const server = await startModelServer(answer);
afterAll(server.close);

onBothForges("models and cost", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  function useServer(script: typeof server.script, env = {}): void {
    server.script = script;
    server.calls.length = 0;
    world.restart({ ...server.env, ...env });
  }

  it("sends no sampling parameter that is not configured, whatever the model is called", async () => {
    useServer(answer, { RIFFLE_MODEL: "a-model-of-next-year" });
    expect(threadsOf(await world.review(BAD_LOOP))).toHaveLength(1);
    const sent = server.calls.flatMap(({ body }) => Object.keys(body));
    expect(sent).toContain("messages");
    expect(sent.filter((key) => /temperature|top_|penalty|seed|reasoning/.test(key))).toEqual([]);
  });

  it("ends a three-hour throttle with every change reviewed, and no check spins or passes meanwhile", async () => {
    const until = world.clock.now() + 3 * HOUR;
    useServer((call) =>
      world.clock.now() < until ? reply({ error: "throttle", retryAfterSeconds: 1500 }) : answer(call),
    );
    const changes = [world.open(BAD_LOOP), world.open(MENDED)];
    await world.settle();
    while (world.clock.now() < until) {
      expect(changes.map((change) => checkOf(change))).toEqual(["failure", "failure"]);
      world.clock.advance(50 * MINUTE);
      await world.sweep();
      await world.settle();
    }
    expect(changes.map((change) => [threadsOf(change).length, checkOf(change)])).toEqual([
      [1, "failure"],
      [0, "success"],
    ]);
    expect(await world.queues.review.depth()).toEqual({ pending: 0, dead: 0 });
  });

  it("keeps the finished calls of a job that is killed", async () => {
    const change = world.open(BAD_LOOP);
    await world.deliver();
    const [message] = await world.queues.review.receive(1);
    await new Promise<void>((killed) => {
      world.script = (prompt) => (purposeOf(prompt) === "verify" ? new Promise(() => killed()) : undefined);
      void world.pipeline().workers.review(message!, new AbortController().signal);
    });
    world.script = undefined;
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
    expect(world.prompts.map(purposeOf)).toEqual(["find", "follow-up", "verify", "verify"]);
  });

  it("brings no new remark on a file that the pushes leave alone", async () => {
    const change = await world.review(BOTH_BAD);
    world.defects = [LOOP, { ...TAX, severity: "minor" }];
    for (const push of [1, 2, 3]) {
      if (push === 3) await world.store.erase("cache/");
      await world.push(change, { "notes.txt": `Push ${push}\n` });
    }
    expect((await world.artifact(change)).findings).toMatchObject([{ late: false }, { late: true }]);
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("stops at the default budget, with no setting, when a model uses far more than foreseen", async () => {
    const usage = { inputTokens: 100_000, outputTokens: 1000, cachedTokens: 0, cacheWriteTokens: 0 };
    const { ask } = world.models.main;
    world.models.main.ask = async (request) => ({ ...(await ask(request)), usage });
    const text = (file: number) =>
      Array.from({ length: 200 }, (_, n) => `UPDATE t${file} SET c${n} = ${n * file};\n`).join("");
    const change = await world.review(
      Object.fromEntries(Array.from({ length: 56 }, (_, n) => [`db/m${n}.sql`, text(n)])),
    );
    const { status, coverage, plan } = await world.artifact(change);
    expect([status, coverage.length, plan.tokenBudget, checkOf(change)]).toEqual([
      "inconclusive",
      56,
      500_000,
      "failure",
    ]);
    // The calls that are already under way when the first answer shows the cost.
    expect(world.prompts.length).toBeLessThanOrEqual(10);
    expect(summaryOf(change)).toContain("500,000 tokens");
  });
});
