import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { threadsOf } from "../../support/posted.ts";
import { purposeOf, sectionOf } from "../../support/scripted-answers.ts";
import { BAD_LOOP, BAD_TAX, CLEAN, LOOP, TAX } from "../shop.ts";
import { talkIn } from "./talk.ts";

const SLIGHT = { ...LOOP, severity: "minor" };
const ALIKE = { quote: "at <= rows.length", title: "The loop reads past the last row", severity: "minor" };
const ROWS = { "src/rows.js": "for (let at = 0; at <= rows.length; at++) show(rows[at]);\n" };
const precedentsIn = (prompt: string) => sectionOf(prompt, "Similar findings in earlier reviews");

onBothForges("learning", { base: CLEAN, defects: [SLIGHT] }, (world) => {
  const { comment, reply } = talkIn(world);
  const entriesOf = async ({ repository }) =>
    (await readRecord(world.store, memorySlot(repository.ref))).entries;

  /** Another change, before a verifier that drops whatever it is shown feedback for. */
  async function next({ repository }, defects: object[], files: Record<string, string> = ROWS) {
    world.defects = defects;
    world.prompts.length = 0;
    world.script = (prompt) =>
      precedentsIn(prompt)
        ? { verdicts: [{ id: "C1", verdict: "trivial", reason: "As before." }] }
        : undefined;
    const change = repository.open({ files });
    await world.settle();
    return { ...(await world.artifact(change)), shown: world.prompts.map(precedentsIn).join("") };
  }
  async function votedDown(by: string, base = CLEAN) {
    const change = await world.review(BAD_LOOP, { base });
    change.react(threadsOf(change)[0]!.comments[0]!, "down", { by });
    change.merge();
    await world.settle();
    return change;
  }

  it("shows a member's thumbs-down for a similar finding only, on the record, until it is forgotten", async () => {
    const change = await votedDown("colleague");
    const [{ id, metadata }] = await entriesOf(change);
    expect(metadata).toMatchObject({ author: "colleague", url: expect.stringContaining("#") });
    expect(await next(change, [ALIKE])).toMatchObject({
      shown: expect.stringContaining(`${LOOP.title} (thumbs-down)`),
      findings: [],
      candidates: [{ outcome: "dropped", reason: expect.stringContaining(id) }],
    });
    expect(await next(change, [{ ...TAX, severity: "minor" }], BAD_TAX)).toMatchObject({
      shown: "",
      findings: [{}],
    });

    await comment(change, `/riffle forget ${id}`);
    expect(await next(change, [ALIKE])).toMatchObject({ shown: "", findings: [{}] });
  });

  it("takes no notice of an outsider's thumb", async () => {
    expect(await entriesOf(await votedDown("outsider"))).toEqual([]);
  });

  it("never hides a P1, a P2 or what fails the gate, whose requests stay as they were", async () => {
    const change = await votedDown("maintainer");
    const verifying = () => world.prompts.filter((prompt) => purposeOf(prompt) === "verify");
    for (const severity of ["critical", "major"])
      expect(await next(change, [{ ...ALIKE, severity }])).toMatchObject({
        shown: "",
        findings: [{ severity }],
      });
    const informed = verifying();
    change.repository.push({ ".riffle.yaml": "memory:\n  suppressionEnabled: false\n" });
    await next(change, [{ ...ALIKE, severity: "major" }]);
    expect(verifying()).toEqual(informed);

    change.repository.push({ ".riffle.yaml": "gate:\n  failOn: minor\n" });
    expect(await next(change, [ALIKE])).toMatchObject({ shown: "", findings: [{}] });
  });

  it("keeps a finding when the second opinion is unusable", async () => {
    const { repository } = await votedDown("maintainer");
    world.defects = [ALIKE];
    world.script = (prompt) => (precedentsIn(prompt) ? "No idea." : undefined);
    const change = repository.open({ files: ROWS });
    await world.settle();
    expect(await world.artifact(change)).toMatchObject({ status: "complete", findings: [{}] });
  });

  it("shows why a finding was withdrawn, and says that the withdrawal does not carry", async () => {
    const change = await world.review(BAD_LOOP);
    world.script = () => ({
      reply: "You are right.",
      disproof: { path: "src/cart.js", quote: "let sum = 0;" },
    });
    expect(await reply(change, "Not so, the list is padded.")).toMatch(
      /this change only.*dismiss \w+ false_positive/,
    );
    expect((await next(change, [ALIKE])).shown).toContain("(withdrawn): Not so, the list is padded.");
  });

  it("shows a dismissal's reason, and tells an author that theirs lifts no later gate", async () => {
    const change = await world.review(BAD_LOOP, {
      base: { ...CLEAN, ".riffle.yaml": "gate:\n  failOn: minor\n" },
    });
    expect(await reply(change, "/riffle dismiss wont_fix lists are padded", "author")).toContain(
      "your own changes",
    );
    change.repository.push({ ".riffle.yaml": "" });
    expect((await next(change, [ALIKE])).shown).toContain("(wont_fix): lists are padded");
  });
});
