import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { AWKWARD, expectAwkwardReview, FAULTY_PATHS } from "../awkward-files.ts";
import { BAD_LOOP, CLEAN, GATE, LOOP } from "../shop.ts";

const aliases = [..."bcdefghi"].map((name, at) => `${name}: &${name} [${`*${"abcdefgh"[at]},`.repeat(9)}]\n`);

onBothForges("bad input", { base: { ...CLEAN, ...GATE }, defects: [LOOP] }, (world) => {
  it("comments on awkward paths and encodings, passes over what has no lines, and resolves the fixes", async () => {
    world.defects = AWKWARD.defects;
    const unread = {
      "run.sh": { executable: "ls\n" },
      latest: { symlink: "crlf.sql" },
      vendor: { submodule: "1".repeat(40) },
    };
    const change = await world.review({ ...AWKWARD.after, ...unread }, { base: AWKWARD.before });
    expectAwkwardReview(await world.artifact(change));
    expect(
      threadsOf(change)
        .map(({ path, line }) => [path, line])
        .sort(),
    ).toEqual(FAULTY_PATHS.map((path) => [path, 3]));
    await world.push(change, AWKWARD.before);
    expect(threadsOf(change).map(({ resolved }) => resolved)).toEqual(FAULTY_PATHS.map(() => true));
  });

  it("names a source file that is too large, reviews the rest and passes nothing", async () => {
    world.defects = [];
    const change = await world.review({ ...BAD_LOOP, "src/huge.js": `${" ".repeat(MAX_FILE_BYTES)}\n` });
    expect(await world.artifact(change)).toMatchObject({
      status: "partial",
      coverage: [{ state: "reviewed" }, { state: "failed" }],
    });
    expect(summaryOf(change)).toMatch(/src\/huge.js.*too large|too large.*src\/huge.js/);
    expect(checkOf(change)).toBe("failure");
  });

  it("reads a very long line to its end, in several calls", async () => {
    const filler = Array.from({ length: 30_000 }, (_, n) => n).join(", ");
    const change = await world.review({ "src/wide.js": `use(${filler}); if (${LOOP.quote}) stop();\n` });
    expect((await world.artifact(change)).coverage).toMatchObject([{ state: "reviewed" }]);
    expect(threadsOf(change)).toMatchObject([{ path: "src/wide.js", line: 1 }]);
    expect(Math.max(...world.prompts.map(({ length }) => length))).toBeLessThan(filler.length * 0.7);
  });

  it.each([
    ["over 100000 characters", `${GATE[".riffle.yaml"]}${"#".repeat(100_000)}`],
    ["no file of up to", `${GATE[".riffle.yaml"]}${"#".repeat(MAX_FILE_BYTES)}`],
    ["alias count", `${GATE[".riffle.yaml"]}a: &a [x]\n${aliases.join("")}`],
  ])("refuses a configuration with '%s', and passes nothing", async (reason, text) => {
    world.defects = [];
    const change = await world.review(BAD_LOOP, { base: { ...CLEAN, ".riffle.yaml": text } });
    expect(summaryOf(change)).toContain(reason);
    expect((await world.artifact(change)).verdict).toBe("incomplete");
    // GitLab gets a status only for a gate that could be read.
    expect(checkOf(change)).toBe(world.forge === "github" ? "failure" : undefined);
  });
});
