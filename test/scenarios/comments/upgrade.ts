import { readFileSync } from "node:fs";
import { readArtifact } from "@riffle/runtime/records/artifacts";
import { changeSlot } from "@riffle/runtime/records/change";
import { feedbackSlot } from "@riffle/runtime/records/feedback";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";

const NAMES = ["open", "fixed", "resolved", "dismissed", "deleted", "late"];
const defects = NAMES.map((name) => ({ quote: `broken("${name}")`, title: `The ${name} value is broken` }));
const base = { ".riffle.yaml": "gate:\n  failOn: major\n" };

// The fixtures are what release 0.1.0 left on each forge, in the bucket and on the publish queue, at the moment when
// it had reviewed a change's third push and not yet published that review.
onBothForges("a change that release 0.1.0 was reviewing", { defects }, (world) => {
  async function restore() {
    const repository = world.sim.createRepository({ files: base });
    const text = readFileSync(
      new URL(`../../fixtures/release-0.1.0/${world.forge}.json`, import.meta.url),
      "utf8",
    );
    const left = JSON.parse(text.replace(/(?<=[/:]|"id\\?": ?\\?")106(?=[/:\\"])/g, repository.ref.id));
    const riffle = { by: world.sim.riffle.login };
    const change = repository.open({ files: left.pushes[0] });
    for (const { line, comments, resolvedBy } of left.threads) {
      const thread = change.startThread({ path: "src/shop.js", line }, comments[0].body, riffle);
      for (const { own, body } of comments.slice(1)) change.reply(thread, body, own ? riffle : {});
      if (resolvedBy) change.resolve(thread, resolvedBy === "riffle" ? riffle : { by: resolvedBy });
    }
    change.comment(left.summary, riffle);
    for (const files of left.pushes.slice(1)) change.push(files);
    expect(change.head).toBe(left.heads.at(-1));
    await world.sim.webhooks.deliver(() => new Response());
    for (const [key, value] of Object.entries(left.objects))
      await world.store.put(key, Buffer.from(JSON.stringify(value)));
    return { change, left, ref: { repository: repository.ref, number: 1 } };
  }
  const states = (change) =>
    threadsOf(change).map(({ body, resolved }) => [/The (\w+) value/.exec(body)![1], resolved]);
  const EXPECTED = [
    ["open", false],
    ["fixed", true],
    ["resolved", true],
    ["dismissed", true],
    ["late", false],
  ];

  it("opens its artifacts, records and memory whole", async () => {
    const { left, ref } = await restore();
    const stored = (part) => Object.entries(left.objects).filter(([key]) => part.test(key));
    const artifacts = stored(/^artifacts\/.*\/\d{8}-/);
    expect(artifacts).toHaveLength(3);
    for (const [, artifact] of artifacts)
      expect(await readArtifact(world.store, { ...ref, runId: artifact.runId })).toMatchObject(artifact);
    for (const slot of [memorySlot(ref.repository), feedbackSlot(ref)]) {
      const { writes, ...content } = left.objects[slot.key];
      expect(await readRecord(world.store, slot)).toMatchObject(content);
    }
    const { run, seen, paused, handled } = left.objects[changeSlot(ref).key];
    expect(await readRecord(world.store, changeSlot(ref))).toMatchObject({
      ...{ seen, paused, handled },
      run: { id: run.id, status: "publishing", head: run.head, deadline: run.deadline },
    });
  });

  it("publishes the waiting review, and posts nothing twice", async () => {
    const { change, left } = await restore();
    for (const message of left.queued) await world.queues.publish.send(message);
    await world.settle();
    expect([states(change), checkOf(change), world.prompts]).toEqual([EXPECTED, "failure", []]);
    expect(summaryOf(change)).toMatch(/0 P1 · 2 P2/);

    await world.push(change, { "src/shop.js": `// The shop.\n${left.pushes[2]["src/shop.js"]}` });
    expect(states(change)).toEqual(EXPECTED);
    for (const name of ["resolved", "dismissed", "deleted"])
      expect(summaryOf(change)).toMatch(new RegExp(`#### Waived.*The ${name} value`, "s"));
    await world.push(change, {
      "src/shop.js": left.pushes[2]["src/shop.js"].replace(/broken\("(open|late|deleted)"\)/g, "1"),
    });
    expect([states(change).every(([, resolved]) => resolved), checkOf(change)]).toEqual([true, "success"]);
  });

  it("knows every thread from its markers alone", async () => {
    const { change, left } = await restore();
    world.store.objects.clear();
    await world.push(change, { "src/shop.js": `// The shop.\n${left.pushes[2]["src/shop.js"]}` });
    expect([states(change), checkOf(change)]).toEqual([EXPECTED, "failure"]);
  });
});
