import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { parseModelAnswer } from "./answer.ts";

// As lenient as a schema can be, so that only the reader stands between a slip and "no findings".
const Answer = z.object({
  summary: z.string().catch(""),
  findings: z.array(z.object({ path: z.string(), line: z.int().nullable(), quote: z.string() })).catch([]),
});
const read = (text: string) => parseModelAnswer(text, Answer, (each) => each.replace("hunter2", "[masked]"));

const finding = (quote = "x") => `{"path":"a.ts","line":3,"quote":"${quote}"}`;
const answer = (quote = "x") => `{"summary":"S","findings":[${finding(quote)}]}`;
const [FULL, EMPTY] = [answer(), '{"findings":[]}'];
const fence = (text: string) => `\`\`\`json\n${text}\n\`\`\``;

test.each([
  ["braces before it", `In \`if (a) { b(); }\` and \`\${c}\`, {} isn't set. {d: 1} and {"e": 2}:\n${FULL}`],
  ["a brace that never closes before it", `The line \`x = {"a": 1\` lacks its end, as { does.\n${FULL}`],
  ["braces after it", `${fence(FULL)}\nUse {} or { a: 1 } there.`],
  ["an empty example before it", `With no defect I would say ${EMPTY}. But:\n${fence(FULL)}`],
  ["itself, twice", `${FULL}\n${fence(FULL)}`],
  ["a draft in thoughts", `<think>${EMPTY} or ${answer("y")} {</think>${FULL}`],
  ["thoughts with no opening tag", `Maybe ${answer("y")}\n</think>\n\n${FULL}`],
  ["Mistral's thoughts", `[THINK]${answer("y")}[/THINK]${FULL}`],
  [
    "channels",
    `<|channel|>analysis<|message|>${answer("y")}<|end|><|channel|>final<|message|>${FULL}<|return|>`,
  ],
  ["a byte order mark and a spare brace", `\ufeff${FULL}}`],
  ["a wrapper", `{"answer":${FULL}}`],
  ["a list around it", `[${FULL}]`],
  ["trailing commas", '{"summary":"S","findings":[{"path":"a.ts","line":3,"quote":"x",},],}'],
  ["missing commas", '{"summary":"S"\n"findings":[{"path":"a.ts"\n"line":3\n"quote":"x"}]}'],
  ["comments", `{ // it's "the" answer }\n"summary":"S", /* ] */ "findings":[${finding()}]}`],
  ["Python's quotes", "{'summary': 'S', 'findings': [{'path': 'a.ts', 'line': 3, 'quote': 'x'}]}"],
  ["bare keys", '{summary: "S", findings: [{path: "a.ts", line: 3, quote: "x"}]}'],
])("an answer is read with %s", (_, text) => {
  expect(read(text)).toEqual({ value: JSON.parse(FULL) });
});

test.each([
  ["\tif (a) {\n\t\tb,\r\n", "\tif (a) {\n\t\tb,\r\n"],
  [String.raw`/\d+\.\w/ C:\users`, String.raw`/\d+\.\w/ C:\users`],
  [String.raw`it\'s`, "it's"],
  ['log("a", "b")', 'log("a", "b")'],
  ['a["b"] = "http://c"', 'a["b"] = "http://c"'],
  [String.raw`</think>\n{\"findings\":[]}`, '</think>\n{"findings":[]}'],
  ["``` ... // “x”", "``` ... // “x”"],
  ["a\n</think>\nb", "a\n</think>\nb"],
  ["hunter2", "[masked]"],
])("quoted code keeps every character: %j", (written, quote) => {
  expect(read(answer(written))).toMatchObject({ value: { findings: [{ quote }] } });
});

test.each([
  EMPTY,
  `Result: ${EMPTY}`,
  `I checked { a }. ${EMPTY}`,
  `No {} here.\n${fence(EMPTY)}\nAll is well.`,
  `<think>Hm.</think>${EMPTY}`,
])("no findings is an answer too: %j", (text) =>
  expect(read(text)).toEqual({ value: { summary: "", findings: [] } }),
);

test.each([
  ["an empty object", "{}"],
  ["another object", 'It is broken: {"a":1}'],
  ["an example in a sentence", `Line 3 is wrong, so I cannot say ${EMPTY} here.`],
  ["an empty example after the answer", `${FULL}\nOtherwise:\n${EMPTY}`],
  ["two answers", `${FULL}\n${answer("y")}`],
  ["an example beside a broken answer", `${EMPTY}\n{"findings":[{"path" "a.ts"]}`],
  ["an example before an answer that never came", `${fence(EMPTY)}\nMine is:`],
  ["a key written twice", `{"findings":[${finding()}],"findings":[]}`],
  ["a list that closes early", `${FULL},${finding("y")}]}`],
  ["a finding outside its list", `${EMPTY}\n${finding()}`],
  ["a bare list of findings", `[${finding()}]`],
  ["a missing value", '{"summary":"S","findings":}'],
  ["an ellipsis", '{"findings":[...]}'],
  ["an ellipsis in a comment", `{"findings":[${finding()} // ... and more\n]}`],
  ["a lost closing quote", `{"summary":"S, "findings":[${finding()}]}`],
  ["thoughts that never end", `<think>Perhaps:\n${EMPTY}`],
  ["an answer inside quoted code", `So: ${answer(`a\n</think>\n${EMPTY}\n`)}`],
  ["endless spaces", `{"findings":[],"summary":"S"${" ".repeat(60_000)}`],
  ["a loop", '{"findings":['.repeat(5000)],
])("%s is not read", (_, text) => {
  expect(read(text)).toHaveProperty("problem");
});

test("a wrong shape is named", () => {
  const strict = z.object({ findings: z.array(z.object({ title: z.string() })) });
  expect(parseModelAnswer(FULL, strict, String).problem).toContain("findings[0].title");
});

const code = fc.string({
  unit: fc.constantFrom(..."{}[]\"'\\:,/* \n\ta😀", EMPTY, '"a":', "</think>", "```", "..."),
});
const answers = fc.record(
  {
    summary: code,
    findings: fc.array(fc.record({ path: code, line: fc.option(fc.nat()), quote: code }), { maxLength: 3 }),
  },
  { noNullPrototype: true },
);

test("valid JSON reads as it is, and nothing that is cut off reads at all", () => {
  const starts = fc.constantFrom("", "See {a}:\n```json\n", '{"answer":', "[");
  fc.assert(
    fc.property(answers, starts, fc.constantFrom(0, 2), (value, start, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(read(text)).toEqual({ value: JSON.parse(text) });
      const cuts = Array.from(text, (_, at) => start + text.slice(0, at));
      expect(cuts.filter((cut) => "value" in read(cut))).toEqual([]);
    }),
    { numRuns: 40 },
  );
});
