import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { plantedSecrets } from "../../support/planted-secrets.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { candidatesIn, claim, purposeOf, scriptedAnswer } from "../../support/scripted-answers.ts";
import { GATE } from "../shop.ts";

const NAMING = { quote: "const tmp = name;", title: "A temporary misleads", severity: "minor" };
const INJECTION = { quote: "db.query(sql + name);", title: "SQL injection", severity: "critical" };
const gap = (lines: number) => Array.from({ length: lines }, (_, n) => `log(${n});\n`).join("");
const users = (below = "", lines = 1) => ({ "users.js": `${NAMING.quote}\n${gap(lines)}${below}\n` });

onBothForges("a finding is not taken for another", { base: GATE, defects: [NAMING, INJECTION] }, (world) => {
  const verifying = (fields: (index: number) => object) => {
    world.script = (prompt) =>
      purposeOf(prompt) === "verify"
        ? {
            verdicts: candidatesIn(prompt).map(({ id }, index) => ({
              id,
              verdict: "keep",
              ...fields(index),
            })),
          }
        : undefined;
  };
  const expectNewP1 = (change, title = INJECTION.title) => {
    expect(threadsOf(change).at(-1)).toMatchObject({
      resolved: false,
      body: expect.stringContaining(`**P1** · ${title}`),
    });
    expect([threadsOf(change).length, checkOf(change)]).toEqual([2, "failure"]);
  };

  it.each([
    ["open", null, 1],
    ["resolved", null, 1],
    ["open", "K1", 1],
    ["resolved", "K1", 60],
  ])("posts a P1 near an %s P3, when sameAs is %s and %i lines lie between", async (state, sameAs, lines) => {
    const change = await world.review(users("", lines));
    if (state === "resolved") change.resolve(threadsOf(change)[0]!);
    world.defects = [{ ...INJECTION, sameAs }];
    verifying(() => ({ sameAs }));
    await world.push(change, users(INJECTION.quote, lines));
    expectNewP1(change);
  });

  it("posts a P1 on the very line of a resolved P3", async () => {
    const change = await world.review(users());
    change.resolve(threadsOf(change)[0]!);
    world.defects = [{ ...INJECTION, quote: NAMING.quote }];
    verifying(() => ({ sameAs: null }));
    await world.push(change, users("more();"));
    expectNewP1(change);
  });

  it("raises an open finding that is found to be graver, and says so in its thread", async () => {
    const change = await world.review(users());
    world.defects = [{ ...INJECTION, quote: NAMING.quote }];
    verifying(() => ({ sameAs: null }));
    await world.push(change, users("more();"));
    expect(threadsOf(change)).toMatchObject([
      { body: expect.stringMatching(/Updated.*\*\*P1\*\* · SQL injection/s) },
    ]);
    expect(checkOf(change)).toBe("failure");
  });

  it.each(["on the next line", "in its place"])(
    "posts another key %s when a token's thread is resolved",
    async (where) => {
      const [first, second] = ["one", "two"].map((seed) => plantedSecrets(seed)[0]!.line);
      const change = await world.review({ "keys.js": `${first}\n` });
      change.resolve(threadsOf(change)[0]!);
      await world.push(change, { "keys.js": `// Keys.\n${first}\n` });
      expect([threadsOf(change).length, checkOf(change)]).toEqual([1, "success"]);
      await world.push(change, {
        "keys.js": where === "in its place" ? `${second}\n` : `${first}\n${second}\n`,
      });
      expectNewP1(change, "A secret is committed");
    },
  );

  it.each([
    ["deleted", null],
    ["mended", "db.query(sql, [name]);\n"],
  ])("keeps a finding of two places open when one is %s", async (_, text) => {
    verifying((index) => ({ sameAs: index > 0 ? "C1" : "none" }));
    const change = await world.review({ "a.js": `${INJECTION.quote}\n`, "b.js": `${INJECTION.quote}\n` });
    expect(threadsOf(change)).toMatchObject([
      { path: "a.js", body: expect.stringMatching(/Also at.*\[`b.js:1`\]\(<http/s) },
    ]);
    world.store.objects.clear();
    world.script = (prompt) => (purposeOf(prompt) === "find" ? { findings: [] } : undefined);
    await world.push(change, { "a.js": text });
    expect([threadsOf(change)[0]!.resolved, checkOf(change)]).toEqual([false, "failure"]);
    expect((await world.artifact(change)).findings).toMatchObject([{ path: "b.js", otherPlaces: [] }]);
    await world.push(change, { "b.js": "db.query(sql, [name]);\n" });
    expect([threadsOf(change).map(({ resolved }) => resolved), checkOf(change)]).toEqual([[true], "success"]);
  });

  it("closes a finding that a new target branch already holds", async () => {
    const repository = world.sim.createRepository({ files: GATE });
    repository.setBranch("parent", repository.commit(users(INJECTION.quote)));
    const change = repository.open({
      head: repository.commit({ "child.js": "run();\n" }, { parent: "parent" }),
    });
    await world.settle();
    expect(checkOf(change)).toBe("failure");
    change.retarget("parent");
    await world.settle();
    expect(checkOf(change)).toBe("success");
    expect(threadsOf(change)[0]).toMatchObject({
      resolved: true,
      body: expect.stringContaining("no longer part of the change"),
    });
    change.retarget(repository.defaultBranch);
    await world.settle();
    expect([threadsOf(change).map(({ resolved }) => resolved), checkOf(change)]).toEqual([
      [false, false],
      "failure",
    ]);
  });

  const reporting = (fields: object) => {
    world.script = (prompt) =>
      /find|follow-up/.test(purposeOf(prompt))
        ? { findings: [claim({ path: "users.js", ...INJECTION, ...fields })] }
        : undefined;
  };

  it.each([
    ["no impact", { impact: undefined }],
    ["a quote in backticks", { quote: `\`${INJECTION.quote}\`` }],
    ["a quote in a fence", { quote: `\`\`\`js\n${INJECTION.quote}\n\`\`\`` }],
    ["a path with a prefix, and a line as text", { path: "b/users.js", line: "3" }],
  ])("posts a P1 with %s", async (_, fields) => {
    reporting(fields);
    const change = await world.review(users(INJECTION.quote));
    expect([threadsOf(change).map(({ line }) => line), checkOf(change)]).toEqual([[3], "failure"]);
  });

  it("reports a P1 whose quote is never found without a thread, knows it again, and closes it by a re-check", async () => {
    reporting({ quote: "database.run(name)" });
    const change = await world.review(users(INJECTION.quote));
    expect(world.prompts[1]).toContain("its quote is not in the file");
    expect([threadsOf(change), checkOf(change)]).toEqual([[], "failure"]);
    expect(summaryOf(change)).toContain("SQL injection · `users.js`");

    world.script = (prompt) =>
      ({
        verify: { verdicts: [{ id: "C1", verdict: "keep", sameAs: "K1" }] },
        recheck: { rechecks: [{ id: "F1", state: "present" }] },
      })[purposeOf(prompt)] ?? {
        findings: [claim({ path: "users.js", quote: "run(it)", title: "Reworded" })],
      };
    await world.push(change, users(`${INJECTION.quote}\nmore();`));
    expect((await world.artifact(change)).findings).toMatchObject([
      { title: "SQL injection", state: "open" },
    ]);

    world.script = (prompt) => ({
      findings: [],
      rechecks: purposeOf(prompt) === "recheck" ? [{ id: "F1", state: "fixed" }] : [],
    });
    await world.push(change, users());
    expect(checkOf(change)).toBe("success");
  });

  it("does not pass a claim that makes no sense even when it is asked again", async () => {
    world.script = () => ({ findings: [{ severity: "critical" }] });
    const change = await world.review(users());
    expect(await world.artifact(change)).toMatchObject({
      verdict: "incomplete",
      statusReason: expect.stringContaining("could not be understood"),
    });
    expect(checkOf(change)).toBe("failure");
  });

  it("verifies and reports the first look's findings when the follow-up fails", async () => {
    world.script = (prompt) =>
      purposeOf(prompt) === "follow-up" ? { ending: "refused" } : scriptedAnswer(prompt, [INJECTION]);
    const change = await world.review(users(INJECTION.quote));
    expect(threadsOf(change)).toMatchObject([{ body: expect.stringContaining("SQL injection") }]);
    expect((await world.artifact(change)).status).toBe("inconclusive");
  });
});
