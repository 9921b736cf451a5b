import { expect, test } from "vitest";
import { sampleFinding } from "../../../test/support/artifact.ts";
import { newFeedback, withFeedback } from "../policy/feedback.ts";
import { precedentsFor } from "./precedents.ts";

test("an old finding that is alike goes before newer ones of its category and file", () => {
  const where = { category: "error-handling", path: "tools/a.ts" };
  const newestFirst = [
    { id: "kin", title: "The temporary folder is left behind", ...where },
    { id: "near", title: "A failed query is retried without end", ...where },
    { id: "by hand", reason: "Failed queries need no handling here" },
    { id: "alike", title: "Failed queries are not handled", category: "correctness", path: "b.ts" },
  ];
  const found = precedentsFor({ title: "A failed query is not handled", ...where }, newestFirst);
  expect(found.map(({ id }) => id)).toEqual(["alike", "by hand", "near"]);
});

const vote = (sourcePR: number, signal = "thumbs-down") =>
  newFeedback(
    { ...sampleFinding(), source: "model" },
    { signal, sourcePR },
    { content: "", now: new Date() },
  );

test("a thumb that is taken back goes, and a withdrawal, a forgotten one and other changes' stay", () => {
  const forgotten = vote(3).map((entry) => ({ ...entry, status: "archived" }));
  const others = [...vote(2, "withdrawn"), ...forgotten];
  expect(withFeedback([...vote(1), ...others], [], 1)).toEqual(others);
  expect(withFeedback(others, [], 2)).toEqual(others);
  expect(withFeedback(others, vote(3), 3)).toEqual(others);
});

test("only feedback is dropped to make room, the oldest first", () => {
  const votes = Array.from({ length: 301 }, (_, at) => vote(at)).flat();
  const decision = { id: "d", type: "decision", content: "", metadata: {} };
  expect(withFeedback([decision], votes)).toEqual([decision, ...votes.slice(1)]);
});
