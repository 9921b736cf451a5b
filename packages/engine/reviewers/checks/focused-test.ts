import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import type { Check } from "./check.ts";

/** By file name. Each pattern starts a line, which leaves out comments and most strings. */
const FOCUS: [RegExp, RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /^\s*(?:(?:describe|it|test|suite|context)(?:\.\w+)*\.only[.(]|(?:fit|fdescribe)\(\s*["'`])/,
  ],
  [
    /\.rb$/,
    /^\s*(?:(?:fit|fdescribe|fcontext)[ (]|(?:it|describe|context)\b.{0,300}(?:, *:focus\b|\bfocus: true))/,
  ],
  [/\.go$/, /^\s*(?:var _ = )?F(?:It|Describe|Context|When|Entry|DescribeTable)\("/],
];

export const focusedTest: Check = {
  name: "focused-test",
  reads: "change",
  run: ({ files }) =>
    files.flatMap(({ path, hunks }) => {
      const focus = FOCUS.find(([name]) => name.test(path))?.[1];
      if (!focus || (fileType(path) !== "test" && !/\.cy\./.test(path))) return [];
      return linesOf(hunks, "added")
        .filter(({ text }) => focus.test(text))
        .map(({ newLine }) => ({
          path,
          side: "new",
          line: newLine,
          endLine: newLine,
          severity: "major",
          category: "testing",
          title: "A focused test is left in",
          explanation: "The test runner runs only focused tests and skips the others.",
          impact: "The suite can pass while the skipped tests would fail.",
          suggestion: "Remove the focus.",
        }));
    }),
};
