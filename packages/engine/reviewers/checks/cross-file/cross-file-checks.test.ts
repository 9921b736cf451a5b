import { describe, expect, it } from "vitest";
import { memoryCache } from "../../../../../test/support/memory-cache.ts";
import { type Files, MemoryRepository } from "../../../../../test/support/memory-repository.ts";
import { loadChange } from "../../../change/load.ts";
import { openSnapshot } from "../../../context/index/open.ts";
import { CROSS_FILE_CHECKS } from "./cross-file-checks.ts";

async function check(before: Files, edits: Files) {
  const repository = new MemoryRepository();
  const near = repository.commit(before);
  const commit = repository.commit(edits, near);
  const { files } = await loadChange(repository.diff(near, commit), repository);
  const snapshot = await openSnapshot({
    repository,
    cache: memoryCache(),
    commit,
    near,
    isDenied: () => false,
  });
  return (await Promise.all(CROSS_FILE_CHECKS.map((item) => item.run({ files, snapshot })))).flat();
}

const places = async (before: Files, edits: Files) =>
  (await check(before, edits)).map(({ path, side, line }) => `${path}:${line} ${side}`);

type Case = [name: string, before: Files, edits: Files, ...places: string[]];

describe("a removed export", () => {
  const two = "export const keep = 1;\nexport function total() {}\n";
  const one = "export const keep = 1;\n";
  const js = { "lib/sum.ts": two, "app.ts": "import { total } from './lib/sum.js';\ntotal();\n" };
  const barrel = {
    "lib/sum.ts": two,
    "lib/index.ts": "export * from './sum';\n",
    "app.ts": "import { total } from './lib';\n",
  };
  const cjs = {
    "sum.js": "const a = 1;\nmodule.exports = { a, total() {} };\n",
    "app.js": "const { total } = require('./sum');\n",
  };
  const py = {
    "shop/__init__.py": "",
    "shop/sum.py": "keep = 1\ndef total(): pass\n",
    "app.py": "from shop.sum import total\n",
  };
  const go = {
    "go.mod": "module example.com/m\n",
    "sum/a.go": "package sum\nfunc Total() {}\n",
    "sum/b.go": "package sum\n",
    "main.go": 'package main\nimport "example.com/m/sum"\nfunc main() { sum.Total() }\n',
  };
  const rust = {
    "Cargo.toml": "",
    "src/sum.rs": "pub fn total() {}\n",
    "src/lib.rs": "mod sum;\nuse crate::sum::total;\n",
  };
  const java = {
    "src/a/Sum.java": "package a;\npublic class Sum {}\n",
    "src/b/App.java": "package b;\nimport a.Sum;\nclass App {}\n",
  };
  const php = {
    "src/Shop/Sum.php": "<?php\nnamespace Shop;\nclass Sum {}\n",
    "app.php": "<?php\nuse Shop\\Sum;\nnew Sum();\n",
  };

  it("names the importers", async () => {
    expect(await check(js, { "lib/sum.ts": two.replace("total", "sum") })).toMatchObject([
      {
        title: "`total` is no longer exported, but is still imported",
        explanation: expect.stringContaining("`app.ts:1`"),
        line: 2,
      },
    ]);
  });

  it.each<Case>([
    ["made private", js, { "lib/sum.ts": `${one}function total() {}\n` }, "lib/sum.ts:2 old"],
    ["behind a barrel", barrel, { "lib/sum.ts": one }, "lib/sum.ts:2 old"],
    ["with its `export *`", barrel, { "lib/index.ts": "export const other = 1;\n" }, "lib/index.ts:1 old"],
    [
      "used through a namespace",
      { ...js, "app.ts": "import * as s from './lib/sum';\ns.total();\n" },
      { "lib/sum.ts": one },
      "lib/sum.ts:2 old",
    ],
    [
      "as the default",
      { "a.ts": "export default 1;\n", "b.ts": "import x from './a';\n" },
      { "a.ts": one },
      "a.ts:1 old",
    ],
    ["with its file", js, { "lib/sum.ts": null }, "lib/sum.ts:1 old"],
    ["by a move", js, { "lib/sum.ts": null, "math/sum.ts": two }, "math/sum.ts:1 old"],
    ["in CommonJS", cjs, { "sum.js": "const a = 1;\nmodule.exports = { a };\n" }, "sum.js:2 old"],
    ["in Python", py, { "shop/sum.py": "keep = 1\n" }, "shop/sum.py:2 old"],
    [
      "with a Python module",
      { ...py, "app.py": "from shop import sum\n" },
      { "shop/sum.py": null },
      "shop/sum.py:1 old",
    ],
    ["in Go", go, { "sum/a.go": "package sum\n" }, "sum/a.go:2 old"],
    ["with a Go file", go, { "sum/a.go": null }, "sum/a.go:2 old"],
    ["in Rust", rust, { "src/sum.rs": "pub fn other() {}\n" }, "src/sum.rs:1 old"],
    ["in Java", java, { "src/a/Sum.java": null }, "src/a/Sum.java:2 old"],
    ["in PHP", php, { "src/Shop/Sum.php": null }, "src/Shop/Sum.php:3 old"],
  ])("is found %s", async (_, before, edits, ...expected) => {
    expect(await places(before, edits)).toEqual(expected);
  });

  it.each<Case>([
    [
      "its importers follow",
      js,
      { "lib/sum.ts": one, "app.ts": "// import { total } from './lib/sum.js';\n" },
    ],
    ["it is re-exported", js, { "lib/sum.ts": "export * from './new';\n", "lib/new.ts": two }],
    ["an outside package may supply it", js, { "lib/sum.ts": "export * from 'sums';\n" }],
    [
      "it moves within a barrel",
      barrel,
      { "lib/sum.ts": null, "lib/new.ts": two, "lib/index.ts": "export * from './new';\n" },
    ],
    ["another module has the name", { ...js, "other.ts": two }, { "other.ts": one }],
    ["the file has a syntax error", js, { "lib/sum.ts": "export const keep = (((;\n" }],
    ["the file becomes a folder", js, { "lib/sum.ts": null, "lib/sum.native.ts": two }],
    ["the file becomes build output", js, { "lib/sum.ts": null, ".gitignore": "lib/sum.ts\n" }],
    ["CommonJS spreads an object", cjs, { "sum.js": "module.exports = { ...require('./x') };\n" }],
    [
      "Python has a fallback",
      { ...py, "app.py": "try:\n  from shop.sum import total\nexcept ImportError:\n  pass\n" },
      { "shop/sum.py": "" },
    ],
    ["Python binds it otherwise", py, { "shop/sum.py": "with open('f') as total: pass\n" }],
    ["Python looks it up lazily", py, { "shop/sum.py": "def __getattr__(name): pass\n" }],
    [
      "it becomes a submodule",
      py,
      { "shop/sum.py": null, "shop/sum/__init__.py": "\n", "shop/sum/total.py": "x = 1\n" },
    ],
    [
      "it moves within a Go package",
      go,
      { "sum/a.go": null, "sum/b.go": "package sum\n\nfunc Total() {}\n" },
    ],
    ["it becomes generated", go, { "sum/a.go": null, "sum/a.pb.go": "package sum\n\nfunc Total() {}\n" }],
    [
      "a variable hides the Go package",
      go,
      { "sum/a.go": "package sum\n", "main.go": go["main.go"].replace("{ ", "{ sum := sum.New(); ") },
    ],
    [
      "another Go module imports it",
      { ...go, "main.go": null, "x/go.mod": "module x\n", "x/main.go": go["main.go"] },
      { "sum/a.go": null },
    ],
    ["a Rust macro defines it", rust, { "src/sum.rs": "make!(total);\n" }],
    ["a dependency may supply the class", java, { "src/a/Sum.java": null, "pom.xml": "<dependency/>\n" }],
    ["the class is now Kotlin", java, { "src/a/Sum.java": null, "kotlin/a/Sum.kt": "class Sum\n" }],
  ])("is no alarm when %s", async (_, before, edits) => {
    expect(await places(before, edits)).toEqual([]);
  });
});

describe("locale keys", () => {
  const en = (cart: object, rest = {}) =>
    JSON.stringify({ cart: { title: "Cart", ...cart }, ...rest }, null, 1);
  const title = 't("cart.title");\n';
  const app = { "locales/en.json": en({}), "locales/fr.json": en({}), "app.ts": title };
  const withPay = { ...app, "locales/en.json": en({ pay: "Pay" }), "app.ts": `${title}t("cart.pay");\n` };
  const calling = (code: string) => ({ "app.ts": `${title}${code}\n` });
  const adding = (code: string, cart: object = { pay: "Pay" }) => ({
    ...calling(code),
    "locales/en.json": en(cart),
  });
  const rails = {
    "config/locales/en.yml": "en:\n  cart:\n    title: Cart\n",
    "cart.rb": 'I18n.t("cart.title")\n',
  };
  const spring = {
    "res/messages.properties": "cart.title=Cart\n",
    "A.java": 'class A { String s = m.getMessage("cart.title"); }\n',
  };

  it.each<Case>([
    ["used but not defined", app, calling('t("cart.pay");'), "app.ts:2 new"],
    [
      "used in a template",
      app,
      { "a.vue": "<template>\n<p>{{ $t('cart.pay') }}</p>\n</template>\n" },
      "a.vue:2 new",
    ],
    [
      "undefined in YAML",
      rails,
      { "cart.rb": 'I18n.t("cart.titel")\nI18n.t("cart.title")\n' },
      "cart.rb:1 new",
    ],
    ["removed while used", withPay, { "locales/en.json": en({}) }, "locales/en.json:4 old"],
    [
      "added and never used",
      app,
      { ...adding(""), "locales/fr.json": en({ pay: "Payer" }) },
      "locales/en.json:4 new",
    ],
    [
      "added beside another group's dynamic keys",
      app,
      adding("t(`status.${code}`);"),
      "locales/en.json:4 new",
    ],
    [
      "added to a bundle",
      spring,
      { "res/messages.properties": "cart.title=Cart\ncart.pay=Pay\n" },
      "res/messages.properties:2 new",
    ],
    ["left behind", withPay, { "app.ts": title }, "app.ts:2 old"],
  ])("finds one %s", async (_, before, edits, ...expected) => {
    expect(await places(before, edits)).toEqual(expected);
  });

  it.each<Case>([
    ["a key that is added and used", app, adding('t("shop:cart.pay");')],
    ["a key called defaultMessage", app, adding('t("cart.defaultMessage");', { defaultMessage: "Hi" })],
    ["a template's key", app, adding("t(`cart.${action}`);")],
    ["a joined key", app, adding('t("cart." + action);')],
    ["a key joined within a word", app, adding("t(`cart.step${n}`);", { step1: "One" })],
    ["a key with a computed start", app, adding("t(`${page}.pay`);")],
    [
      "a computed key",
      app,
      { ...calling("t(error.code);"), "locales/en.json": en({}, { failures: { late: "Late" } }) },
    ],
    ["a key in a table", app, { ...adding(""), "menu.yml": "label: cart.pay\n" }],
    ["a scoped key", app, adding('const s = useTranslations("cart");\nt("pay");')],
    ["a whole group", app, adding('t("cart", { returnObjects: true });')],
    ["plural forms", app, adding('t("cart.item", { count });', { item_one: "Item", item_other: "Items" })],
    ["context forms", app, adding('t("cart.owner", { context });', { owner_male: "His" })],
    ["a linked message", app, adding("", { title: "@:cart.pay", pay: "Pay" })],
    ["a translation that catches up", withPay, { "locales/fr.json": en({ pay: "Payer", old: "Vieux" }) }],
    ["a use that moves", withPay, { "app.ts": title, "pay.ts": 't("cart.pay");\n' }],
    ["a use that becomes dynamic", withPay, calling("t(`cart.${action}`);")],
    ["a key and its use removed together", withPay, app],
    ["a fallback text", app, calling('t("cart.pay", "Pay"); t("cart.go", { defaultValue: "Go" });')],
    ["a comment", app, calling('// t("cart.pay")')],
    ["a test", app, { "app.test.ts": 't("cart.absent");\n' }],
    ["another function called t", app, { "b.ts": 't("some.thing");\n' }],
    [
      "a catalog written in code",
      { ...app, "locales/extra.ts": "export default { cart: { pay: 'Pay' } };\n" },
      calling('t("cart.pay");'),
    ],
    ["a catalog that does not parse", app, { ...calling('t("cart.pay");'), "locales/en.json": "{ oops" }],
    [
      "a relative Rails key",
      rails,
      {
        "config/locales/en.yml": `${rails["config/locales/en.yml"]}    pay: Pay\n`,
        "a.erb": "<%= t '.pay' %>\n",
      },
    ],
  ])("raises no alarm on %s", async (_, before, edits) => {
    expect(await places(before, edits)).toEqual([]);
  });
});
