import { describe, expect, it } from "vitest";
import { retrieveFor } from "../../../../test/support/retrieval.ts";

const many = (count: number, file: (n: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));

describe("a new file's callee is found, however many other files call it", () => {
  it.each([
    ["Go", "p/%.go", "package p\nfunc f#() {\n\tflush(w)\n}", "package p\nfunc flush(w int) {}"],
    [
      "Go, with a callback",
      "p/%.go",
      "package p\nfunc f#() {\n\tflush(func() {\n\t})\n}",
      "package p\nfunc flush(w func()) {}",
    ],
    [
      "Go, beside methods of that name",
      "p/%.go",
      "package p\nfunc (t T#) flush() {\n\tflush(w)\n}",
      "package p\nfunc flush(w int) {}",
    ],
    [
      "Go, a variable",
      "p/%.go",
      "package p\nfunc f#() {\n\tflush(w)\n}",
      "package p\nvar flush = func(w int) {}",
    ],
    ["Ruby", "%.rb", "def f#\n  flush(w)\nend", "def flush(w)\nend"],
    ["C", "%.c", "void f#(void) {\n  flush(w,\n    1);\n}", "void flush(int w, int n) {}"],
    [
      "C, the name on a line of its own",
      "%.c",
      "void f#(void) {\n  flush(w,\n    1);\n}",
      "void\nflush(int w,\n  int n)\n{\n}",
    ],
    ["C++", "%.cpp", "void f#() {\n  flush(w,\n    1);\n}", "void flush(int w, int n) {}"],
    ["PHP", "%.php", "<?php\nflush($w,\n  #);", "<?php\nfunction flush($w, $n) {}"],
    ["Kotlin", "%.kt", "fun f#() {\n  flush(w)\n}", "fun flush(w: Int) {}"],
  ])("in %s", async (_, pattern, caller, callee) => {
    const file = (name: string, n: number): [string, string] => [
      pattern.replace("%", name),
      caller.replace("#", `${n}`),
    ];
    const home = pattern.replace("%", "z");
    for (const count of [3, 40]) {
      const base = { ...many(count, (n) => file(`c${n}`, n)), [home]: callee };
      const { found } = await retrieveFor(base, Object.fromEntries([file("added", 99)]));
      expect(found).toContain(`${home}: defines flush`);
    }
  });

  it("in another Go package, whose own files call it", async () => {
    const base = {
      "go.mod": "module x.org/m",
      ...many(40, (n) => [`p/c${n}.go`, `package p\nfunc f${n}() {\n\tFlush(w)\n}`]),
      "p/z.go": "package p\nfunc Flush(w int) {}",
    };
    const { found } = await retrieveFor(base, {
      "main.go": 'package main\nimport "x.org/m/p"\nfunc main() { p.Flush(1) }',
    });
    expect(found).toEqual(["p/z.go: defines Flush"]);
  });

  it.each([
    ["ts", "item.flushAll();", "export class Z {\n  flushAll() {}\n}"],
    ["py", "item.flush_all()", "class Z:\n    def flush_all(self): pass"],
    ["java", "class C { void f() { all().flushAll(); } }", "class Z {\n  void flushAll() {}\n}"],
    ["ts", "item.drain();", "export class Z {\n  drain() {}\n}"],
  ])("as a method of an unknown type, in %s: %s", async (extension, caller, callee) => {
    const base = { ...many(40, (n) => [`c${n}.${extension}`, caller]), [`z.${extension}`]: callee };
    const { found } = await retrieveFor(base, { [`added.${extension}`]: caller });
    expect(found).toEqual([expect.stringMatching(/^z\.\w+: defines /)]);
  });
});

it.each([
  [
    "Go",
    "p/%.go",
    "package p\ntype Disk struct{}",
    "package p\nfunc (d *#) Get() {}",
    "package p\nfunc f(x *Disk) { x.Get() }",
  ],
  [
    "Rust",
    "src/%.rs",
    "pub struct Disk;",
    "impl # {\n    pub fn get(&self) {}\n}",
    "use crate::disk::Disk;\nfn f(x: &Disk) { x.get() }",
  ],
  [
    "C#",
    "%.cs",
    "partial class Disk {}",
    "partial class # {\n  void Get() {}\n}",
    "class A { void F(Disk x) { x.Get(); } }",
  ],
])("finds a method that lies apart from its type, in %s", async (_, pattern, type, method, caller) => {
  const path = (name: string) => pattern.replace("%", name);
  const base = {
    ...many(15, (n) => [path(`c${n}`), method.replace("#", `Other${n}`)]),
    [path("disk")]: type,
    [path("z")]: method.replace("#", "Disk"),
  };
  const { found } = await retrieveFor(base, { [path("added")]: caller });
  expect(found.filter((item) => /defines get/i.test(item))).toEqual([expect.stringContaining(path("z"))]);
});

it.each([
  ["a loop", "function f(all: Disk[]) {\n  for (const x of all) x.get();\n}"],
  ["a callback", "function f(all: Array<Disk>) {\n  all.map((x) => x.get());\n}"],
  ["an index", "function f(all: Disk[]) {\n  all[0].get();\n}"],
  ["a map", "const all = new Map<string, Disk>();\nconst x = all.get(key);\nx.get();"],
  ["a cast", "const y = (x as Disk).get();"],
  ["destructuring", "function f({ get }: Disk) {\n  get();\n}"],
  ["a container", "const x = container.resolve(Disk);\nx.get();"],
])("follows a type through %s", async (_, code) => {
  const base = {
    "z.ts": "export class Disk {\n\n\n\n  get() {}\n}".replace("\n\n", "\n".repeat(40)),
    "x.ts": "export class X {\n  get() {}\n}",
  };
  const { found } = await retrieveFor(base, { "a.ts": `import { Disk } from "./z";\n${code}` });
  expect(found.filter((item) => item.includes("defines get"))).toEqual(["z.ts: defines get"]);
});

const GAP = "\n".repeat(30);

it.each([
  [
    "a type with a built-in type's name",
    "py",
    { "wire.py": `class Headers:${GAP}    def get(self):\n        WANTED` },
    "from wire import Headers\ndef f(h: Headers):\n    h.get()",
  ],
  [
    "an element that was taken by its key",
    "py",
    { "wire.py": `class Job:${GAP}    def get(self):\n        WANTED` },
    "import wire\ndef f(all: dict[str, wire.Job]):\n    x = all[key]\n    x.get()",
  ],
  [
    "super, from an override",
    "py",
    { "wire.py": `class Job:${GAP}    def run(self):\n        WANTED` },
    "from wire import Job\nclass Mine(Job):\n    def run(self):\n        super().run()",
  ],
  [
    "nested destructuring",
    "ts",
    {
      "wire.ts": `export interface App {\n  host: Host;\n}${GAP}interface Host {\n  put(WANTED): void;\n}`,
    },
    'import { App } from "./wire";\nfunction f(app: App) {\n  const { host: { put }, log: { warn } } = app;\n  put(1);\n}',
  ],
  ...["inner", "(DEV ? inner : noop) as typeof inner"].map((value) => [
    `the alias ${value}`,
    "ts",
    {
      "wire.ts": `import { shout as inner } from "./z";\nexport const warn = ${value};`,
      "z.ts": "export function shout() {\n  WANTED;\n}",
    },
    'import { warn } from "./wire";\nwarn();',
  ]),
])("a callee is found through %s", async (_, extension, base, caller) => {
  const { snippets } = await retrieveFor(base, { [`new.${extension}`]: caller });
  expect(snippets.map(({ text }) => text).join()).toContain("WANTED");
});
