import { describe, expect, it } from "vitest";
import { changeTo } from "../../../../test/support/retrieval.ts";
import { sourcesOf } from "../structure/sources.ts";
import { findExport } from "./exports.ts";
import { resolveImport } from "./resolve.ts";

const open = async (files) => sourcesOf((await changeTo(files)).snapshot);
const json = JSON.stringify;

describe("an import resolves", () => {
  it.each([
    ["by output name", "a/b.ts", 'import "./c.js"', "a/c.ts", {}],
    ["to an index file", "a/b.ts", 'const c = require("..")', "index.js", {}],
    [
      "by inherited tsconfig paths",
      "app/b.ts",
      'import { c } from "@lib/c"',
      "libs/c.ts",
      {
        "app/tsconfig.json": '{ "extends": "../base", } // comment',
        "base.json": json({
          extends: "./app/tsconfig.json",
          compilerOptions: { paths: { "@lib/*": ["libs/*"] } },
        }),
      },
    ],
    [
      "to a workspace package's source",
      "app/b.ts",
      'import { c } from "@shop/core/cart"',
      "core/src/cart.ts",
      { "core/package.json": json({ name: "@shop/core", exports: { "./*": { import: "./dist/*.js" } } }) },
    ],
    [
      "by package imports",
      "b.ts",
      'import "#c"',
      "x/c.ts",
      { "package.json": json({ imports: { "#c": "./x/c.ts" } }) },
    ],
    ["relatively in Python", "p/q/b.py", "from ..c import d", "p/c.py", {}],
    ["under src in Python", "tests/b.py", "import p.c", "src/p/c/__init__.py", {}],
    [
      "by Go module",
      "b.go",
      'package b\nimport "x.org/m/c"',
      "sub/c/c.go",
      { "sub/go.mod": "module x.org/m\n", "sub/c/c_test.go": "" },
    ],
    ["in a Rust crate", "k/src/a/b.rs", "use crate::c::{D};", "k/src/c/mod.rs", { "k/Cargo.toml": "" }],
    [
      "to another crate",
      "b.rs",
      "use my_lib::D;",
      "my-lib/src/lib.rs",
      { "my-lib/Cargo.toml": 'name = "my-lib"' },
    ],
    ["statically in Java", "B.java", "import static a.b.C.d;", "src/main/java/a/b/C.java", {}],
    ["by C# namespace", "B.cs", "using Shop.Core.Carts;", "src/Core/Carts/C.cs", {}],
    [
      "by PSR-4",
      "b.php",
      "<?php use App\\M\\C;",
      "lib/M/C.php",
      { "composer.json": json({ autoload: { "psr-4": { "App\\": "lib/" } } }) },
    ],
    ["on an include path", "src/b.c", "#include <k/c.h>\n", "include/k/c.h", {}],
    ["in Ruby", "bin/b.rb", 'require "k/c"', "lib/k/c.rb", {}],
  ])("%s", async (_, importer, text, target, others) => {
    const sources = await open({ [importer]: text, [target]: "\n", ...others });
    const [binding] = (await sources.parsed(importer)).imports;
    expect(await resolveImport(sources, importer, binding)).toEqual([target]);
  });
});

it("does not take a package's own module for the standard library's", async () => {
  const sources = await open({ "p/__init__.py": "\n", "p/b.py": "import json", "p/json.py": "\n" });
  expect(await resolveImport(sources, "p/b.py", { from: "json", name: "*" })).toEqual([]);
});

it("follows re-exports, and says absent only when that is certain", async () => {
  const sources = await open({
    "index.ts": 'export * from "./a"; export { inner as outer, default as main } from "./b";',
    "a.ts": 'export * from "./index"; export const one = 1; const hidden = 2;',
    "b.ts": "export function inner() {}\nexport default class Main {}",
    "open.ts": 'export * from "outside";',
    "common.js": "module.exports = build();",
  });
  const find = (name, path = "index.ts") => findExport(sources, path, name);
  expect(await find("one")).toEqual({ path: "a.ts", name: "one" });
  expect(await find("outer")).toEqual({ path: "b.ts", name: "inner" });
  expect(await find("main")).toEqual({ path: "b.ts", name: "Main" });
  expect(await find("hidden")).toBe("absent");
  expect(await find("any", "open.ts")).toBe("unknown");
  expect(await find("any", "common.js")).toBe("unknown");
});
