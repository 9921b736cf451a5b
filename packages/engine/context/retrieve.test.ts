import { describe, expect, it } from "vitest";
import { retrieveFor } from "../../../test/support/retrieval.ts";
import { countTokens } from "../text/tokens.ts";
import { historyOf } from "./history/history.ts";
import { formatSnippets } from "./snippet.ts";

/** Replaces OLD by NEW in the first file. */
function edit(files: Record<string, string>, context = {}, extra = {}) {
  const [[path, text]] = Object.entries(files);
  return retrieveFor(files, { [path]: text.replace("OLD", "NEW") }, context, extra);
}

describe("finds the callee and the caller, not their namesakes", () => {
  it.each(
    Object.entries({
      ts: {
        "cart.ts": 'import { tax } from "./lib";\nexport function total() {\n  return tax(OLD);\n}',
        "lib/index.ts": 'export * from "./callee";',
        "lib/callee.ts": "export function tax() {}",
        "caller.ts": 'import { total as sum } from "./cart";\nsum();',
        "other.ts": "export function tax() {}\nfunction total() {}\ntotal();",
      },
      py: {
        "shop/cart.py": "from . import callee\ndef total():\n    return callee.tax(OLD)",
        "shop/callee.py": "def tax(): pass",
        "caller.py": "from shop.cart import total\ntotal()",
        "other.py": "def tax(): pass\ndef total(): pass\ntotal()",
      },
      go: {
        "cart/cart.go": "package cart\nfunc Total() int {\n\treturn tax(OLD)\n}",
        "cart/callee.go": "package cart\nfunc tax() {}",
        "caller.go": 'package main\nimport "x.org/shop/cart"\nfunc main() { cart.Total() }',
        "other/other.go": "package other\nfunc tax() { Total() }\nfunc Total() {}",
        "go.mod": "module x.org/shop",
      },
      java: {
        "a/Cart.java": "package a;\nclass Cart {\n  int total(Callee c) {\n    return c.tax(OLD);\n  }\n}",
        "a/Callee.java": "package a;\nclass Callee { int tax() {} }",
        "b/Caller.java": "package b;\nimport a.Cart;\nclass Caller { void f(Cart x) { x.total(); } }",
        "b/Other.java": "package b;\nclass Other { int tax() { total(); } int total() {} }",
      },
      rs: {
        "src/cart.rs": "use crate::callee::tax;\npub fn total() {\n    tax(OLD)\n}",
        "src/callee.rs": "pub fn tax() {}",
        "src/caller.rs": "fn f() { crate::cart::total(); }",
        "src/other.rs": "fn tax() { total() }\nfn total() {}",
      },
      cs: {
        "Cart.cs": "class Cart {\n  int Total() {\n    return Callee.Tax(OLD);\n  }\n}",
        "Callee.cs": "class Callee { static int Tax() {} }",
        "b/Caller.cs": "class Caller { void F() { var x = new Cart(); x.Total(); } }",
        "Other.cs": "class Other { int Tax() { Total(); } int Total() {} }",
      },
      c: {
        "cart.c": "int total(void) {\n  return tax(OLD);\n}",
        "lib/callee.c": "int tax(int a) { return a; }",
        "app/caller.c": "int main(void) { return total(); }",
        "other.c": "static int total(void) { return 1; }\nint f(void) { return total(); }",
      },
      php: {
        "Cart.php": "<?php\nclass Cart {\n  function total(Callee $c) {\n    return $c->tax(OLD);\n  }\n}",
        "Callee.php": "<?php\nclass Callee { function tax() {} }",
        "caller.php": "<?php\n$x = new Cart();\n$x->total();",
        "Other.php": "<?php\nclass Other { function tax() { $this->total(); } function total() {} }",
      },
      rb: {
        "cart.rb": "class Cart\n  def total\n    Callee.new.tax OLD\n  end\nend",
        "callee.rb": "class Callee\n  def tax(a)\n  end\nend",
        "caller.rb": "x = Cart.new\nx.total",
        "other.rb": "class Other\n  def tax\n    total\n  end\n  def total\n  end\nend",
      },
      kt: {
        "cart.kt": "fun total() {\n  return tax(OLD)\n}",
        "callee.kt": "fun tax() {}",
        "caller.kt": "val x = total()",
      },
    }),
  )("in %s", async (_, files) => {
    const { found } = await edit(files);
    expect(found).toContainEqual(expect.stringMatching(/callee\.\w+: .*defines tax/i));
    expect(found).toContainEqual(expect.stringMatching(/caller\.\w+: .*calls total/i));
    expect(found.join()).not.toMatch(/other/i);
  });
});

it("follows fields and return types to the right method", async () => {
  const { found } = await edit({
    "a.ts":
      'import { open } from "./app";\nconst store = new Map();\nconst app = open();\napp.store.get(OLD);',
    "app.ts":
      'import type { Disk } from "./disk";\nexport interface App {\n  store: Disk;\n}\nexport function open(): App {}',
    "disk.ts": "export class Disk {\n  get() {}\n}",
    "store.ts": "export class Store {\n  get() {}\n}",
  });
  expect(found).toEqual(["app.ts: defines store", "disk.ts: defines get"]);
});

it("finds a method of an object that a function returns", async () => {
  const { found } = await edit({
    "a.ts": 'import { make } from "./b";\nconst thing = make();\nthing.run(OLD);',
    "b.ts": "export function make() {\n  const run = () => {};\n  return { run };\n}",
  });
  expect(found).toEqual(["b.ts: defines run"]);
});

it("finds what still uses a renamed function or a moved file", async () => {
  const base = { "a.ts": "export function total() {}\n", "b.ts": 'import { total } from "./a";\ntotal();' };
  const renamed = await retrieveFor(base, { "a.ts": "// Was total.\nexport function subtotal() {}\n" });
  const moved = await retrieveFor(base, { "a.ts": null, "lib/a.ts": base["a.ts"] });
  const removed = await retrieveFor(base, { "a.ts": null });
  for (const { found } of [renamed, moved, removed]) expect(found).toEqual(["b.ts: still uses total"]);
});

it.each([
  ["a.ts", "import {\n  one,\n  Tax,\n  two,\n} from 'p';", "  Tax,\n", "Tax();"],
  ["a.py", "import os\nfrom p import Tax", "from p import Tax\n", "Tax()"],
  ["a.go", 'package a\nimport (\n\t"os"\n\t"p/Tax"\n)', '\t"p/Tax"\n', "var x = Tax.Of()"],
  ["A.java", "import p.Tax;", "import p.Tax;\n", "class A { Tax x; }"],
  ["a.c", '#include "tax.h"', '#include "tax.h"\n', "int f(void) { return Tax(); }"],
])("finds far-off uses of a removed import in %s", async (path, imports, removed, use) => {
  const text = `${imports}${"\n".repeat(200)}${use}\n`;
  const { found } = await retrieveFor(
    { [path]: text, "tax.h": "int Tax(void);" },
    { [path]: text.replace(removed, "") },
  );
  expect(found).toEqual([`${path}: still uses Tax, whose import was removed`]);
});

it("finds the implementers of a changed interface", async () => {
  const { found } = await edit({
    "store.ts": "export interface Store {\n  get(key: OLD): string;\n}",
    "disk.ts":
      'import type { Store } from "./store";\n\n\n\nclass Disk implements Store {\n\n\n\n  get() {}\n}',
  });
  expect(found).toEqual([expect.stringContaining("implements Store.get")]);
});

it("finds tests, keys, co-changes and meaning, and similar code when it is given a weight", async () => {
  const files = {
    "src/cart.ts": 'export function total() {\n  OLD(t("cart.empty"), retryLimit, alpha, beta, gamma);\n}',
    "src/cart.test.ts": 'it("adds", () => {\n  total();\n});',
    "locales/en.json": '{\n  "cart": {\n    "empty": "Empty"\n  }\n}',
    "lib/alike.ts": "f(alpha, beta, gamma, retryLimit);",
    "docs/cart.md": "Mind the retryLimit.",
    "lib/money.ts": "round();",
    "lib/unrelated.ts": "nothing();",
  };
  const history = historyOf([1, 2, 3].map(() => ["src/cart.ts", "docs/cart.md"]));
  const semantic = async () => [{ path: "lib/money.ts", startLine: 1, endLine: 1, score: 0.8 }];
  expect((await edit(files, {}, { history, semantic })).found).toEqual([
    "docs/cart.md: usually changes with cart.ts",
    "lib/money.ts: close in meaning",
    "locales/en.json: has the key cart.empty",
    "src/cart.test.ts: tests cart.ts",
  ]);
  const ranking = { weights: { siblingTest: 0, keywords: 0.3 } };
  expect((await edit(files, { ranking, budget: { perSectionCaps: { config: 0 } } })).found).toEqual([
    "lib/alike.ts: similar to cart.ts",
  ]);
});

it("finds a changed test's subject", async () => {
  const { found } = await retrieveFor(
    { "b.ts": "start();\n", "b.test.ts": "one();\n" },
    { "b.test.ts": "two();\n" },
  );
  expect(found).toEqual(["b.ts: tested by b.test.ts"]);
});

describe("the budget", () => {
  const caller = (n: number) => [
    `c${n}.ts`,
    `import { total } from "./a";\nconst 合計${n} = total("<|endoftext|>");`,
  ];
  const files = {
    "a.ts": "export function total() {\n  OLD;\n}",
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => caller(n))),
  };

  it("holds for the text that is sent, and what is left out is listed", async () => {
    const { snippets, omitted } = await edit(files, { budget: { maxTokens: 4000 } }, { budgetShare: 0.125 });
    expect(countTokens(formatSnippets(snippets))).toBeLessThanOrEqual(500);
    expect(countTokens(formatSnippets(snippets))).toBeGreaterThan(450);
    expect(omitted).toHaveLength(10);
    expect(snippets.map(({ path }) => path)).not.toContain(omitted[0].path);
  });

  it("holds in characters, with or without ranking", async () => {
    for (const enabled of [true, false]) {
      const { snippets } = await edit(files, { budget: { maxChars: 1024 }, ranking: { enabled } });
      expect(formatSnippets(snippets).length).toBeLessThanOrEqual(1024);
      expect(formatSnippets(snippets).length).toBeGreaterThan(900);
    }
  });
});

it("marks a cut, and masks a secret that the cut would split", async () => {
  const key =
    ["-----BEGIN", "PRIVATE KEY-----\n"].join(" ") + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(80);
  const { snippets } = await edit({
    "a.ts": 'import { sign } from "./b";\nsign(OLD);',
    "b.ts": `export function sign() {\n  return \`${key}-----END PRIVATE KEY-----\`;\n}`,
  });
  expect(formatSnippets(snippets)).toMatch(/^## b.ts\n@1 defines sign\n.*<REDACTED:privateKey>.*\[cut\]\n$/s);
  expect(JSON.stringify(snippets)).not.toContain("MIIE");
});
