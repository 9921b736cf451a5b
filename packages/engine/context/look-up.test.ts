import { expect, it } from "vitest";
import { changeTo } from "../../../test/support/retrieval.ts";
import { countTokens } from "../text/tokens.ts";
import { answerLookUps } from "./look-up.ts";
import { formatSnippets } from "./snippet.ts";

const token = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
const long = Array.from({ length: 500 }, (_, at) => `step(${at + 1});`).join("\n");
const { snapshot, mask } = await changeTo({
  "src/cart.ts":
    "class Cart {\n  // Sums.\n  total() {}\n}\nclass Bill {\n  total() {}\n}\nfunction unused() {}",
  "src/page.ts": `// total\n\n\n\nfunction show() {\n  cart.total();\n}\n\n\nconst token = "${token}";`,
  "one.ts": long,
  "two.ts": long,
  "words.txt": `${"a".repeat(5000)}!`,
  ".env": "HIDDEN=1",
});

async function ask(lookUps, { maxTokens = 2000, shown = new Map(), ...rest } = {}) {
  const blank = { path: null, query: null, startLine: null, endLine: null };
  const full = [lookUps].flat().map((lookUp) => ({ ...blank, ...lookUp }));
  const answer = await answerLookUps({ snapshot, lookUps: full, shown, maxTokens, mask, ...rest });
  return {
    ...answer,
    places: answer.snippets.map((item) => `${item.path}:${item.startLine}-${item.endLine}`),
  };
}

it("answers each kind", async () => {
  expect(await ask({ kind: "read", path: "./one.ts", startLine: 9, endLine: 3 })).toMatchObject({
    places: ["one.ts:3-9"],
    notes: [],
  });
  expect((await ask({ kind: "definition", query: "Cart.total()" })).places).toEqual(["src/cart.ts:2-3"]);
  expect((await ask({ kind: "usages", query: "total" })).snippets).toMatchObject([
    { startLine: 4, reason: "calls total in show" },
  ]);
  expect((await ask({ kind: "search", query: "art.tot", path: "src/**/*.ts" })).places).toEqual([
    "src/page.ts:5-7",
  ]);
  expect((await ask({ kind: "search", query: "^class B\\w+" })).places).toEqual(["src/cart.ts:4-6"]);
});

it("sends nothing that is shown already", async () => {
  const shown = new Map([["one.ts", [{ startLine: 1, endLine: 10 }]]]);
  expect((await ask({ kind: "read", path: "one.ts", endLine: 12 }, { shown })).places).toEqual([
    "one.ts:11-12",
  ]);
  expect((await ask({ kind: "read", path: "one.ts", endLine: 5 }, { shown })).notes).toEqual([
    'read "one.ts": already shown.',
  ]);
});

it("shares the room fairly and says what was cut", async () => {
  const { snippets, notes } = await ask(
    ["one.ts", "two.ts"].map((path) => ({ kind: "read", path })),
    { maxTokens: 600 },
  );
  expect(countTokens(formatSnippets(snippets))).toBeLessThanOrEqual(600);
  expect(snippets.map(({ cut, tokens }) => cut && tokens > 230)).toEqual([true, true]);
  expect(notes[0]).toContain(`one.ts:${snippets[0].endLine + 1}-500`);
});

it.each([
  [{ kind: "definition", query: "missing" }, /nothing found/],
  [{ kind: "usages", query: "unused" }, /no use in code/],
  [{ kind: "read", path: ".env" }, /not among the indexed files/],
  [{ kind: "read", path: "../../etc/passwd" }, /not among the indexed files/],
  [{ kind: "read", path: "src" }, /folder of 2 files: cart.ts, page.ts/],
  [{ kind: "read", path: "one.ts", startLine: 900 }, /only 500 lines/],
  [{ kind: "search", query: " " }, /not run/],
  [{ kind: "search", query: "items[0" }, /nothing found/],
  [{ kind: "search", query: "^(a+)+$" }, /nothing found/],
  [{ kind: "search", query: token.slice(0, 12) }, /nothing found/],
  [{ kind: "usages", query: token }, /nothing found/],
  [{ kind: "definition", query: token }, /nothing found/],
])("explains an empty answer to %j", async (lookUp, note) => {
  expect(await ask(lookUp)).toMatchObject({ snippets: [], notes: [expect.stringMatching(note)] });
});

it("warns that absence from a narrowed index proves nothing", async () => {
  const { notes } = await ask(
    { kind: "usages", query: "missing" },
    { snapshot: { ...snapshot, complete: false } },
  );
  expect(notes[0]).toContain("absence proves nothing");
});
