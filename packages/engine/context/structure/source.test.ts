import { describe, expect, it } from "vitest";
import { openingOf } from "./boundaries.ts";
import { referencesTo } from "./references.ts";
import { parseSource } from "./source.ts";

const outline = async (path: string, text: string) =>
  (await parseSource(path, text)).definitions.map(({ kind, owner, name, supertypes }) =>
    [kind, owner ? `${owner}.${name}` : name, ...supertypes].join(" "),
  );

describe("definitions", () => {
  it.each([
    [
      "a.ts",
      "export class A extends B<C> implements D { f() { const x = 1; } }\nconst g = () => 1;",
      ["class A B D", "function A.f", "function g"],
    ],
    ["a.tsx", "const View = memo(() => <b>text</b>);", ["function View"]],
    ["a.js", "A.prototype.f = function () {};\nexports.g = () => 1;", ["function A.f", "function g"]],
    [
      "a.vue",
      '<template>function no() {}</template>\n<script setup lang="ts">\nfunction f() {}\n</script>',
      ["function f"],
    ],
    [
      "a.py",
      "LIMIT = 1\nclass A(B):\n    @cached\n    def f(self):\n        x = 1\n",
      ["value LIMIT", "class A B", "function A.f"],
    ],
    [
      "a.go",
      "package a\ntype A struct {\n\tB\n\tn int\n}\nfunc (a *A) F() {}\n",
      ["class A B", "value A.n", "function A.F"],
    ],
    ["A.java", "class A implements B { int n; void f() {} }", ["class A B", "value A.n", "function A.f"]],
    ["a.rs", "struct A;\nimpl B for A { fn f(&self) {} }", ["class A", "extension A B", "function A.f"]],
    ["A.cs", "namespace N { class A : B { void F() {} } }", ["class A B", "function A.F"]],
    ["a.c", "#define N 1\nstatic char *f(int a) { int x; }", ["value N", "function f"]],
    [
      "a.cpp",
      "class A : public B { void f(); };\nvoid A::f() {}",
      ["class A B", "function A.f", "function A.f"],
    ],
    ["a.php", "<?php class A extends B { function f() {} }", ["class A B", "function A.f"]],
    ["a.rb", "class A < B\n  include C\n  def f; end\nend", ["class A B C", "function A.f"]],
    ["a.kt", "class A {\n  private fun f() {\n  }\n}", ["class A", "function A.f"]],
  ])("of %s", async (path, text, expected) => {
    expect(await outline(path, text)).toEqual(expected);
  });
});

it("finds references in code, not in comments or strings, after text of any script", async () => {
  const text =
    "// 合計 😀 total()\nconst s = 'total';\nfunction total() {}\n`${cart?.items[0].total(1)}`;\nsubtotal(total);";
  const references = referencesTo(await parseSource("a.ts", text), "total");
  expect(references.map(({ line, called, receiver }) => [line, called, receiver])).toEqual([
    [4, true, "items"],
    [5, false, undefined],
  ]);
});

it("says when a file has syntax errors or is too large to parse", async () => {
  expect((await parseSource("a.ts", "function f( {")).parsed).toBe("partial");
  const large = await parseSource("a.ts", `function f() {}\n${`${"x".repeat(999)}\n`.repeat(1001)}`);
  expect(large).toMatchObject({ parsed: "none", definitions: [{ name: "f" }] });
});

it("cuts a definition after a whole statement", async () => {
  const source = await parseSource(
    "a.ts",
    `function f() {\n  g(\n    ")",\n    2,\n  );\n${"  h();\n".repeat(20)}}`,
  );
  expect(openingOf(source, source.definitions[0], 3)).toEqual({ startLine: 1, endLine: 5 });
});

it.each([
  [
    "a.ts",
    "class A {\n  f(\n    a,\n  ): void {\n    // total()\n    const local = () => total('total');\n  }\n}\n",
  ],
  [
    "a.py",
    'class A:\n  def f(self):\n    """A "total"."""\n    def local(): pass\n    \n    total("total")\n\nB = 1\n',
  ],
])("outlines %s as a full parse does, less what is local", async (path, text) => {
  const [full, outlined] = [await parseSource(path, text), await parseSource(path, text, { around: [] })];
  expect(outlined.definitions).toEqual(full.definitions.filter(({ name }) => name !== "local"));
  expect(referencesTo(outlined, "total").map(({ line }) => line)).toEqual([6]);
});

it("parses the insides of only those functions that hold a given line", async () => {
  const test = (name: string) => `  it("${name}", () => {\n    function ${name}() {}\n  });\n`;
  const text = `describe("all", () => {\n${test("one")}${test("two")}});\n`;
  const { definitions } = await parseSource("a.test.ts", text, { around: [6] });
  expect(definitions.map(({ name }) => name)).toEqual(["two"]);
});

it("outlines a Python function with its imports and its true end", async () => {
  const text =
    "def f():\n  from a import b\n  def local(): pass\n  b()\n\ndef g():\n  if x:\n    import c\n  c()\n";
  const [full, outlined] = [await parseSource("a.py", text), await parseSource("a.py", text, { around: [] })];
  expect(outlined.imports).toEqual(full.imports);
  expect(outlined.definitions).toEqual(full.definitions.filter(({ name }) => name !== "local"));
});
