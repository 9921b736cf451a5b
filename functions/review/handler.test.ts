import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { HOUR, MINUTE, SECOND } from "@riffle/runtime/clock";
import { listArtifacts, readArtifact } from "@riffle/runtime/records/artifacts";
import { changeSlot } from "@riffle/runtime/records/change";
import { modeSlot } from "@riffle/runtime/records/mode";
import { updateRecord } from "@riffle/runtime/records/record";
import { describe, expect, it, onTestFinished } from "vitest";
import { BUG, FIX, startPipeline, summaryOf } from "../../test/support/pipeline.ts";
import { startWorld } from "../../test/support/world.ts";

const GATE = { ".riffle.yaml": "gate:\n  failOn: major\n" };
const note = (n) => ({ "src/note.ts": `export const note = ${n};\n` });
const stateOf = (checks) => checks.at(-1)?.state;
const setMode = (riffle, mode, repository) =>
  updateRecord(riffle.store, modeSlot(repository), (record) => ({ ...record, mode }));
const pause = (riffle, { number }, paused) =>
  updateRecord(riffle.store, changeSlot({ repository: riffle.repository.ref, number }), (r) => ({
    ...r,
    paused,
  }));
const once = (riffle, action) => {
  riffle.model.beforeCall = () => {
    riffle.model.beforeCall = () => {};
    return action();
  };
};

async function opened(forge, options = {}, change = {}) {
  const riffle = await startPipeline(forge, options);
  await riffle.run();
  return { riffle, change: riffle.repository.open({ files: BUG, ...change }) };
}

describe.each(["github", "gitlab"])("review on %s", (forge) => {
  it("reviews once, whatever is delivered again, and logs one trail without code", async () => {
    const { riffle, change } = await opened(forge);
    const [delivery] = riffle.simulator.webhooks.pending.slice(-1);
    await riffle.run();
    const trail = riffle.log.lines.filter(({ deliveryId }) => deliveryId?.includes(delivery.id));
    expect(new Set(trail.map((line) => line.function))).toEqual(new Set(["ingest", "review", "publish"]));
    riffle.clock.advance(HOUR);
    await riffle.simulator.webhooks.send(delivery, riffle.app.fetch);
    change.label("anything");
    await riffle.run();
    expect(change.threads()).toHaveLength(1);
    expect(riffle.log.metrics).toMatchObject({
      Reviews: 1,
      Findings: 1,
      ModelCalls: riffle.calls.length,
      Failures: 0,
    });
    expect(
      JSON.stringify([riffle.log.lines, riffle.reviewQueue.sent, riffle.publishQueue.sent]),
    ).not.toContain("a - b");
  });

  it("waits out the forge's lag", async () => {
    const { riffle, change } = await opened(forge);
    await riffle.run();
    riffle.simulator.switches.lag = 3;
    change.push(FIX);
    await riffle.run();
    expect(change.threads()).toMatchObject([{ resolved: true }]);
  });

  it("stops at a newer commit, and twenty pushes cost one more review and no wait", async () => {
    const { riffle, change } = await opened(forge, { files: GATE });
    const first = change.head;
    once(riffle, async () => {
      for (let n = 0; n < 20; n++) change.push(note(n));
      riffle.clock.advance(20 * SECOND);
      await riffle.deliver();
    });
    const started = riffle.clock.now();
    await riffle.run();
    const refs = await listArtifacts(riffle.store);
    const [last, stopped] = await Promise.all(refs.map((ref) => readArtifact(riffle.store, ref)));
    expect(refs).toHaveLength(2);
    expect(stopped).toMatchObject({ interruption: { cause: "stopped" }, usage: { modelCalls: 1 } });
    expect(last).toMatchObject({ status: "complete", change: { head: change.head } });
    expect(stateOf(riffle.repository.checks(first))).toBe("failure");
    expect(riffle.clock.now() - started).toBeLessThan(30 * SECOND);
  });

  it("skips a draft until it is ready, and a closed change", async () => {
    const { riffle, change } = await opened(forge, {}, { draft: true });
    const closed = riffle.repository.open({ files: BUG });
    closed.close();
    await riffle.run();
    expect((await riffle.record(change)).run).toMatchObject({
      status: "skipped",
      reason: expect.stringContaining("draft"),
    });
    expect(riffle.calls).toEqual([]);
    change.setDraft(false);
    await riffle.run();
    expect([change.threads().length, closed.threads().length]).toEqual([1, 0]);
  });

  it("takes the policy from the default branch, unless the target is protected", async () => {
    const riffle = await startPipeline(forge);
    const { repository } = riffle;
    repository.setBranch("stack", repository.commit({ ".riffle.yaml": "exclude:\n  files: ['**']\n" }));
    const stacked = repository.open({ files: BUG, target: "stack" });
    await riffle.run();
    repository.protect("stack");
    const released = repository.open({ files: BUG, target: "stack" });
    await riffle.run();
    expect([stacked.threads().length, released.threads().length]).toEqual([1, 0]);
  });

  it("holds an outsider's change for a member's command, which covers one head", async () => {
    const files = { ".riffle.yaml": "review:\n  outsiders: review\n" };
    const { riffle, change } = await opened(forge, { files }, { by: "outsider", fork: true });
    await riffle.run();
    expect(summaryOf(change)).toContain("/riffle review");
    const seen = { number: change.number, head: change.head };
    change.push(note(1));
    await riffle.command(seen, "review");
    expect(riffle.calls).toEqual([]);
    await riffle.command(change, "review");
    expect(change.threads()).toHaveLength(1);
    const calls = riffle.calls.length;
    change.push(FIX);
    await riffle.run();
    expect(riffle.calls).toHaveLength(calls);
  });

  it("gives a dependency bot's change only the checks, and does not go by the name alone", async () => {
    const { riffle, change } = await opened(forge, {}, { by: "dependency-bot" });
    riffle.simulator.addUser("renovate-fan", { role: "outsider" });
    const impostor = riffle.repository.open({ files: BUG, by: "renovate-fan", fork: true });
    await riffle.run();
    expect(riffle.calls).toEqual([]);
    expect(summaryOf(change)).toContain("dependency bot");
    expect(summaryOf(impostor)).toContain("no write access");
  });

  it("waits out a three-hour throttle with an empty queue, says so, and resumes by itself", async () => {
    const { riffle, change } = await opened(forge, { files: GATE });
    const until = riffle.clock.now() + 3 * HOUR;
    riffle.model.beforeCall = () => {
      if (riffle.clock.now() < until) throw new RetryableError("429");
    };
    await riffle.run();
    expect(summaryOf(change)).toContain("resumes by itself");
    expect(stateOf(change.checks())).toBe("failure");
    expect(await riffle.reviewQueue.depth()).toEqual({ pending: 0, dead: 0 });
    await riffle.pass(220, 10);
    expect(change.threads()).toHaveLength(1);
    expect(summaryOf(change)).not.toContain("resumes by itself");
    expect(riffle.log.metrics.Waits).toBeLessThan(12);
  });

  it("says at once that the key is wrong, and does not try again unasked", async () => {
    const { riffle, change } = await opened(forge);
    await riffle.sweep();
    riffle.model.beforeCall = () => Promise.reject(new PermanentError("the key was refused"));
    await riffle.run();
    expect(summaryOf(change)).toContain("the key was refused");
    await riffle.pass(60, 20);
    expect(riffle.calls).toHaveLength(1);
    riffle.model.beforeCall = () => {};
    await riffle.command(change, "review");
    expect(change.threads()).toHaveLength(1);
  });

  it("ends a job that keeps failing with a notice, a failed gate and a dead letter that can be replayed", async () => {
    const { riffle } = await opened(forge, { files: GATE });
    await riffle.run();
    const change = riffle.repository.open({ files: { ...BUG, ...note(1) } });
    riffle.simulator.faults.add({ on: /compare|files|diffs/, status: 403, times: Infinity });
    await riffle.run();
    await riffle.pass(5, 1);
    expect(summaryOf(change)).toContain("/riffle review");
    expect(stateOf(change.checks())).toBe("failure");
    await riffle.pass(60, 20);
    expect(await riffle.reviewQueue.depth()).toEqual({ pending: 0, dead: 1 });
    riffle.simulator.faults.clear();
    await riffle.reviewQueue.redrive();
    await riffle.drain();
    expect(change.threads()).toHaveLength(1);
  });

  it("puts the review aside when the forge asks for a long wait", async () => {
    const { riffle, change } = await opened(forge);
    riffle.simulator.faults.add({ on: /compare|files|diffs/, status: "rate-limit", retryAfterSeconds: 1800 });
    await riffle.run();
    expect((await riffle.record(change)).run.notBefore - riffle.clock.now()).toBeGreaterThan(29 * MINUTE);
    await riffle.pass(40, 20);
    expect(change.threads()).toHaveLength(1);
  });

  it("lifts the gate when a member resolves the thread", async () => {
    const { riffle, change } = await opened(forge, { files: GATE });
    await riffle.run();
    change.resolve(change.threads()[0]);
    await riffle.run();
    expect(stateOf(change.checks())).toMatch(/success|neutral/);
  });

  it("needs at most 18 reads for a warm review of ten files, and on GitHub 5 writes", async () => {
    const tenFiles = (n) =>
      Object.fromEntries([...Array(9).keys()].map((i) => [`src/f${i}.ts`, `export const f${i} = ${n};\n`]));
    const { riffle } = await opened(forge, { files: { ...tenFiles(0), ...GATE } });
    await riffle.run();
    riffle.repository.push(note(1));
    await riffle.run();
    expect(riffle.log.lines).toContainEqual(expect.objectContaining({ message: "index refreshed" }));
    riffle.simulator.requests.length = 0;
    const change = riffle.repository.open({ files: { ...tenFiles(1), ...BUG } });
    await riffle.run();
    const made = (wanted) =>
      riffle.simulator.requests.filter(({ kind }) => kind === wanted).map(({ path }) => path);
    expect(change.threads()).toHaveLength(1);
    expect(made("read").length, made("read").join("\n")).toBeLessThanOrEqual(18);
    expect(made("write").length).toBeLessThanOrEqual(5);
  });
});

it("gives a merge queue its check with no model call, and reviews again when the check is re-run", async () => {
  const riffle = await startPipeline("github");
  const change = riffle.repository.open({ files: BUG });
  await riffle.run();
  const calls = riffle.calls.length;
  const queued = change.enqueue();
  change.rerunCheck();
  await riffle.run();
  expect(stateOf(riffle.repository.checks(queued))).toBe("success");
  expect([riffle.log.metrics.Reviews, riffle.calls.length, change.threads().length]).toEqual([2, calls, 1]);
});

describe("review, whichever the forge", () => {
  const forge = "gitlab";

  it("does not let a later skip cover up a failed gate", async () => {
    const { riffle, change } = await opened(forge, { files: GATE });
    await riffle.run();
    change.setDraft(true);
    await riffle.run();
    expect(stateOf(change.checks())).toBe("failure");
  });

  it("holds a paused change until it is resumed", async () => {
    const { riffle, change } = await opened(forge);
    await pause(riffle, change, true);
    await riffle.run();
    expect(summaryOf(change)).toContain("paused");
    expect(riffle.calls).toEqual([]);
    await pause(riffle, change, false);
    await riffle.command(change, "resume");
    expect(change.threads()).toHaveLength(1);
  });

  it("pays for a full review once, also when its command is delivered again", async () => {
    const { riffle, change } = await opened(forge);
    await riffle.run();
    const first = riffle.calls.length;
    await riffle.command(change, "review");
    expect(riffle.calls).toHaveLength(first);
    await riffle.command(change, "full-review", "again");
    const second = riffle.calls.length;
    riffle.clock.advance(HOUR);
    await riffle.command(change, "full-review", "again");
    expect(second).toBeGreaterThan(first);
    expect(riffle.log.metrics.Reviews).toBe(3);
  });

  it("stores without posting in shadow, does nothing when off, and heeds the mode in queued jobs", async () => {
    const { riffle, change } = await opened(forge);
    await riffle.deliver();
    await setMode(riffle, "off");
    await setMode(riffle, "shadow", riffle.repository.ref);
    await riffle.drain();
    expect(riffle.calls).toEqual([]);
    await setMode(riffle, "on");
    change.label("one");
    await riffle.run();
    expect(
      await listArtifacts(riffle.store, { repository: riffle.repository.ref, number: change.number }),
    ).toHaveLength(1);
    expect(riffle.simulator.requests.filter(({ kind }) => kind === "write")).toEqual([]);
    const calls = riffle.calls.length;
    await setMode(riffle, undefined, riffle.repository.ref);
    change.label("two");
    await riffle.run();
    expect([change.threads().length, riffle.calls.length]).toEqual([1, calls]);
  });

  it("gives up on a throttle after a day", async () => {
    const { riffle, change } = await opened(forge);
    riffle.model.beforeCall = () => Promise.reject(new RetryableError("the server is overloaded"));
    await riffle.run();
    await riffle.pass(26 * 60, 13 * 60);
    expect((await riffle.record(change)).run.status).toBe("published");
    expect(summaryOf(change)).toContain("overloaded");
  });

  it("names a spent daily budget", async () => {
    const { riffle, change } = await opened(forge, { settings: { RIFFLE_DAILY_TOKENS: "100" } });
    await riffle.run();
    expect(riffle.calls).toEqual([]);
    expect(summaryOf(change)).toMatch(/RIFFLE.{1,2}DAILY.{1,2}TOKENS/);
  });

  it("goes on in a new job at its time limit, and pays for no call twice", async () => {
    const { riffle, change } = await opened(forge);
    await riffle.deliver();
    const limit = new AbortController();
    once(riffle, () => limit.abort(new Error("time is up")));
    for (const message of await riffle.reviewQueue.receive(10)) {
      expect(await riffle.workers.review(message, limit.signal)).toBeUndefined();
      await message.acknowledge();
    }
    expect((await riffle.record(change)).run.status).toBe("waiting");
    await riffle.drain();
    expect(change.threads()).toHaveLength(1);
    expect(riffle.calls.map(({ purpose }) => purpose)).toEqual(["find", "follow-up", "verify"]);
    expect(riffle.log.metrics.ModelCalls).toBe(3);
  });

  it("publishes a stored review whose job died before it sent it on", async () => {
    const { riffle, change } = await opened(forge);
    const { send } = riffle.publishQueue;
    riffle.publishQueue.send = (message) =>
      message.body.includes('"artifact"') ? Promise.reject(new RetryableError("down")) : send(message);
    await riffle.run();
    riffle.publishQueue.send = send;
    await riffle.pass(1, 1);
    expect([change.threads().length, riffle.log.metrics.Reviews]).toEqual([1, 1]);
  });

  it("follows a push to another commit and back", async () => {
    const { riffle, change } = await opened(forge);
    const first = change.head;
    await riffle.run();
    change.push(FIX);
    await riffle.run();
    change.forcePush(first);
    await riffle.run();
    expect((await riffle.record(change)).run).toMatchObject({ status: "published", head: first });
    expect(change.threads()).toMatchObject([{ resolved: false }]);
  });
});

it.each([
  ["[]", 1],
  ["[src/note.ts", 0],
])("summarizes the default branch only if its deny list %s can be read", async (list, sent) => {
  const world = await startWorld("github");
  onTestFinished(() => world.sim.close());
  const embed = async (texts) => ({ vectors: texts.map(() => [1]), tokens: 1 });
  Object.assign(world.models, { embedder: { id: "scripted", embed } });
  world.script = () => ({ file: "A note.", functions: [] });
  const files = { ".riffle.yaml": `security:\n  redact:\n    denyFiles: ${list}\n` };
  world.sim
    .createRepository({ files })
    .push({ "src/note.ts": "export function note() {\n  return 17;\n}\n" });
  await world.settle();
  expect(world.prompts.filter((prompt) => prompt.includes("return 17"))).toHaveLength(sent);
});
