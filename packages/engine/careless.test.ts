import fc from "fast-check";
import { expect, test } from "vitest";
import { carelessly } from "../../test/support/careless.ts";
import { Branch } from "../../test/support/engine.ts";
import {
  claim,
  listedLines,
  purposeOf,
  scriptedAnswer,
  scriptedModels,
  sectionOf,
} from "../../test/support/scripted-answers.ts";
import { placesOf } from "./artifact/finding.ts";

// Each file has three groups of two adjacent slots. A slot is plain, holds a slight defect, or holds a planted P1.
// A `worse` slot has a slight one's code, in which the model now sees a P1.
const SLOTS = Array.from({ length: 12 }, (_, slot) => slot);
const pathOf = (slot: number) => (slot < 6 ? "a.sql" : "b.sql");
const lineOf = (slot: number, kind: string) => `CALL ${kind === "worse" ? "slight" : kind}_${slot}(input);`;
const source = (kinds: string[], path: string) =>
  SLOTS.filter((slot) => pathOf(slot) === path)
    .map((slot) => `${slot % 2 ? "" : `SELECT ${slot};\n`.repeat(5)}${lineOf(slot, kinds[slot])}\n`)
    .join("");

const step = fc.record({
  slot: fc.oneof(fc.nat(SLOTS.length - 1), fc.nat(1)),
  kind: fc.constantFrom("plain", "slight", "slight", "planted", "planted", "worse"),
  waive: fc.constantFrom("nobody", "nobody", "maintainer", "author"),
  losesCache: fc.boolean(),
});

test("while a careless model reports a planted P1 that no one entitled has waived, the verdict is never clear", async () => {
  const verdicts = new Set<string>();
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 2, maxLength: 6 }),
    fc.infiniteStream(fc.nat(999)),
    async (steps, dice) => {
      const roll = (sides: number) => dice.next().value % sides;
      const kinds = SLOTS.map(() => "plain");
      const files = () => ({ "a.sql": source(kinds, "a.sql"), "b.sql": source(kinds, "b.sql") });
      const branch = new Branch({ ...files(), ".riffle.yaml": "gate:\n  failOn: major\n" });
      const waived = new Set<string>();
      const models = scriptedModels((prompt) => {
        let tidy = scriptedAnswer(prompt, []);
        if (purposeOf(prompt) === "recheck") {
          const asked = sectionOf(prompt, "Findings").matchAll(
            /^## (F\d+) .*?(slight|planted|worse)_(\d+)/gm,
          );
          tidy = {
            rechecks: [...asked].map(([, id, kind, slot]) => ({
              id,
              reason: "So it is.",
              state: lineOf(slot, kinds[slot]) === lineOf(slot, kind) ? "present" : "fixed",
            })),
          };
        } else if (purposeOf(prompt) !== "verify") {
          const rows = listedLines(prompt).filter(
            ({ kind, text }) => kind === "added" && /slight|planted/.test(text),
          );
          tidy = {
            findings: rows.map(({ path, line, text }) => {
              const slot = Number(/\d+/.exec(text));
              const severity = kinds[slot] === "slight" ? "minor" : "critical";
              return claim({ path, line, quote: text, title: `Wrong: ${kinds[slot]}_${slot}`, severity });
            }),
          };
        }
        return carelessly(prompt, tidy, roll, { reckless: true });
      });

      for (const { slot, kind, waive, losesCache } of steps) {
        kinds[slot] = kind;
        if (losesCache || kind === "worse") branch.cache.entries.clear();
        const { verdict } = await branch.push(files()).review(models);
        verdicts.add(verdict);
        const unwaived = SLOTS.filter(
          (at) => /planted|worse/.test(kinds[at]) && !waived.has(lineOf(at, kinds[at])),
        );
        if (unwaived.length > 0) expect(verdict).not.toBe("clear");

        branch.earlier = branch.earlier.map((finding) => {
          if (waive === "nobody" || finding.standing !== "open") return finding;
          const entitled = waive === "maintainer";
          // A waiver covers what its comment shows, at the priority that it shows.
          if (entitled && finding.severity !== "minor")
            for (const { title, evidence } of placesOf(finding))
              waived
                .add(evidence)
                .add(lineOf(Number(/\d+/.exec(title)), /slight|planted|worse/.exec(title)?.[0]));
          return { ...finding, standing: "settled", waiver: { how: "resolved", by: waive, entitled } };
        });
      }
    },
  );
  await fc.assert(property, { numRuns: 150 });
  expect([...verdicts].sort()).toEqual(["changes-needed", "clear", "incomplete"]);
});
