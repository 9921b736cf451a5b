import { describe, expect, it } from "vitest";
import { retrieveFor } from "../../../../test/support/retrieval.ts";

type Files = Record<string, string>;

/** Replaces OLD by NEW in the first file. */
function edit(files: Files, context = {}) {
  const [[path, text]] = Object.entries(files);
  return retrieveFor(files, { [path]: text.replace("OLD", "NEW") }, context);
}

const many = (count: number, file: (n: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));

const GAP = "\n".repeat(30);
const tsClass = (members = "") => `export class Vault {\n${members}\n  get() {\n    OLD;\n  }\n}\n`;
const tsCaller = (names: string, call: string) => `import ${names} from "../../core/a";\n${call};`;
const pyClass = (members = "") => `class Vault:\n${members}\n    def get(self):\n        OLD\n`;
const goType = "package core\ntype vault struct{}\nfunc (v *vault) Get() {\n\tOLD()\n}\n";
const goCaller = (call: string) => `package far\nimport "x.org/m/core"\nfunc f() {\n\t${call}\n}`;
const javaClass = (members: string, kind = "class") =>
  `package core;\npublic ${kind} Vault {\n  ${members}\n  public void get() {\n    OLD();\n  }\n}`;
const javaCaller = (call: string) =>
  `package far;\nimport core.Vault;\nclass Caller { void f() { ${call}; } }`;
const rustType = (members: string) =>
  `pub struct Vault;\nimpl Vault {\n    ${members}\n    pub fn get(&self) {\n        OLD\n    }\n}\n`;

/** The changed file, the caller, and any file between them. */
const SHARED: [string, string, string, string, Files?][] = [
  [
    "ts",
    "a typed accessor",
    tsClass("static shared(make = () => 1): Vault {}"),
    tsCaller("{ Vault }", "Vault.shared().get()"),
  ],
  [
    "ts",
    "an untyped accessor",
    tsClass("static it;\nstatic the() {\n return (this.it ??= new this());\n}"),
    tsCaller("{ Vault }", "const x = Vault.the();\nx.get()"),
  ],
  ["ts", "a getter", tsClass("static get it(): Vault {}"), tsCaller("{ Vault }", "Vault.it.get()")],
  [
    "ts",
    "an exported instance",
    `${tsClass()}export const keys = new Vault();`,
    tsCaller("{ keys }", "keys.get()"),
  ],
  [
    "ts",
    "a renamed instance",
    `${tsClass()}export const keys = new Vault();`,
    tsCaller("{ keys as k }", "k.get()"),
  ],
  ["ts", "a default instance", `${tsClass()}export default new Vault();`, tsCaller("k", "k.get()")],
  [
    "ts",
    "a proxy",
    `${tsClass()}export const keys = new Proxy({} as Vault, {});`,
    tsCaller("{ keys }", "keys.get()"),
  ],
  [
    "ts",
    "an awaited accessor",
    `${tsClass()}export const keys = async (): Promise<Vault> => load();`,
    tsCaller("{ keys }", "const x = await (await keys()).get()"),
  ],
  [
    "ts",
    "a lazy accessor",
    `${tsClass()}let it;\nexport function getVault() {\n  it ||= new Vault();\n  return it;\n}`,
    tsCaller("{ getVault }", "getVault().get()"),
  ],
  [
    "ts",
    "an object",
    "export const keys = {\n  get() {\n    OLD;\n  },\n};",
    tsCaller("{ keys as k }", "k.get()"),
  ],
  ["ts", "a default object", "export default {\n  get() {\n    OLD;\n  },\n};", tsCaller("k", "k.get()")],
  [
    "ts",
    "an object of functions",
    "function get() {\n  OLD;\n}\nexport default { get };",
    tsCaller("k", "k.get()"),
  ],
  [
    "ts",
    "a hook",
    "export function useKeys() {\n  const get = () => {\n    OLD;\n  };\n  return { get };\n}",
    tsCaller("{ useKeys }", `const { get } = useKeys();${GAP}get()`),
  ],
  [
    "ts",
    "an instance in a third file",
    tsClass(),
    'import { keys } from "../../wiring";\nkeys.get();',
    { "wiring.ts": 'import { Vault } from "./core/a";\nexport const keys = Vault.open();' },
  ],
  [
    "ts",
    "an alias that only a bundler knows",
    `${tsClass()}export const keys = new Vault();`,
    'import { keys } from "@core/a";\nkeys.get();',
  ],
  [
    "js",
    "CommonJS",
    `${tsClass().replace("export ", "")}module.exports = new Vault();`,
    'const k = require("../../core/a");\nk.get();',
  ],
  [
    "py",
    "an accessor",
    pyClass("    @classmethod\n    def it(cls):\n        cls._it = cls()\n        return cls._it"),
    "from core.a import Vault\nVault.it().get()",
  ],
  ["py", "an instance", `${pyClass()}keys = Vault()`, "from core.a import keys\nkeys.get()"],
  ["py", "a module's instance", `${pyClass()}KEYS = Vault()`, "from core import a\na.KEYS.get()"],
  [
    "py",
    "a lazy accessor",
    `${pyClass()}_it = None\ndef get_vault():\n    global _it\n    _it = Vault()\n    return _it`,
    "from core.a import get_vault\nget_vault().get()",
  ],
  ["go", "an accessor", `${goType}func Keys() *vault { return it }`, goCaller("core.Keys().Get()")],
  ["go", "a variable", `${goType}var Keys = &vault{}`, goCaller("core.Keys.Get()")],
  [
    "go",
    "a variable in a third file",
    goType,
    goCaller("core.Keys.Get()"),
    { "core/b.go": "package core\nvar Keys *vault" },
  ],
  [
    "java",
    "an accessor",
    javaClass("public static Vault getInstance() {}"),
    javaCaller("Vault.getInstance().get()"),
  ],
  ["java", "an enum", javaClass("INSTANCE;", "enum"), javaCaller("Vault.INSTANCE.get()")],
  [
    "cs",
    "a property",
    "class Vault {\n  public static Vault Instance { get; }\n  public void Get() {\n    OLD();\n  }\n}",
    "class Caller { void F() { Vault.Instance.Get(); } }",
  ],
  [
    "cpp",
    "an accessor",
    "class Vault {\n  static Vault& it();\n  void get() {\n    OLD();\n  }\n};",
    "void f() { Vault::it().get(); }",
  ],
  [
    "php",
    "an accessor",
    "<?php\nclass Vault {\n  static function it(): self {}\n  function get() {\n    OLD();\n  }\n}",
    "<?php\n$x = Vault::it();\n$x->get();",
  ],
  [
    "rb",
    "the Singleton module",
    "class Vault\n  include Singleton\n  def get\n    OLD\n  end\nend",
    "Vault.instance.get",
  ],
  ["rb", "a constant", "class Vault\n  def get\n    OLD\n  end\nend\nKEYS = Vault.new", "KEYS.get"],
  [
    "rs",
    "an accessor",
    rustType("pub fn it() -> &'static Self {}"),
    "use crate::core::a::Vault;\nfn f() { Vault::it().get() }",
  ],
  [
    "rs",
    "a locked static",
    `${rustType("")}pub static KEYS: Lazy<Mutex<Vault>> = Lazy::new(make);`,
    "use crate::core::a::KEYS;\nfn f() { KEYS.lock().unwrap().get() }",
  ],
];

describe("finds the callers of a shared instance's method, among closer calls of its namesakes", () => {
  it.each(SHARED)("in %s, through %s", async (extension, _, changed, caller, between = {}) => {
    const root = extension === "rs" ? "src/" : "";
    const call =
      { go: "other.Get()", cs: "other.Get();", php: "<?php $other->get();" }[extension] ?? "other.get();";
    const { found } = await edit({
      [`${root}core/${extension === "java" ? "Vault" : "a"}.${extension}`]: changed,
      [`${root}app/far/caller.${extension}`]: caller,
      ...many(20, (n) => [`${root}core/other${n}.${extension}`, call]),
      "go.mod": "module x.org/m",
      "src/core/mod.rs": "pub mod a;",
      ...between,
    });
    expect(found).toContainEqual(expect.stringMatching(/caller\.\w+: calls get$/i));
    expect(found.join()).not.toMatch(/other/);
  });
});

it("finds a store's callers through a hook that hands out all stores", async () => {
  const { found } = await edit({
    "vault.ts": tsClass(),
    "root.ts":
      'import { Vault } from "./vault";\nexport class Root {\n  constructor(readonly keys: Vault) {}\n}\nexport const useRoot = (): Root => root;',
    "caller.ts": 'import { useRoot } from "./root";\nconst { keys } = useRoot();\nkeys.get();',
  });
  expect(found).toContain("caller.ts: calls get");
});

it("finds a default export under the names that barrels, wrappers and lazy imports give it", async () => {
  const { found } = await edit({
    "bar/App.tsx": "function AppBar() {\n  OLD;\n}\nexport default observer(AppBar);",
    "bar/index.ts": 'export { default as Bar } from "./App";',
    "one.tsx": 'import { Bar } from "./bar";\nconst x = <Bar />;',
    "two.tsx": 'const Late = lazy(() => import("./bar/App"));\nconst x = <Late />;',
  });
  expect(found).toEqual(["one.tsx: calls AppBar", "two.tsx: calls AppBar"]);
});

it.each([
  [
    "ts",
    "export class Base {\n  constructor() {\n    OLD;\n  }\n}",
    `import { Base } from "./a";\nclass B extends Base {${GAP}constructor() {\n    super();\n  }\n}`,
  ],
  [
    "py",
    "class Base:\n    def __init__(self):\n        OLD",
    `from a import Base\nclass B(Base):${GAP}    def __init__(self):\n        super().__init__()`,
  ],
])("finds where a subclass runs a changed constructor, in %s", async (extension, base, heir) => {
  const { snippets } = await edit({ [`a.${extension}`]: base, [`b.${extension}`]: heir });
  expect(snippets.find(({ reason }) => reason.includes("calls Base"))?.text).toContain("super(");
});

it("does not take a Go interface for one that the changed type satisfies because its package has the methods", async () => {
  const { found } = await edit({
    "db/album.go": "package db\ntype albums struct{}\nfunc (a albums) Put() {\n\tOLD()\n}",
    "db/user.go": "package db\ntype users struct{}\nfunc (u users) Put() {}\nfunc (u users) Ban() {}",
    "app/album.go": "package app\ntype Albums interface {\n\tPut()\n}\nfunc f(x Albums) { x.Put() }",
    "app/user.go": "package app\ntype Users interface {\n\tPut()\n\tBan()\n}\nfunc g(x Users) { x.Put() }",
  });
  expect(found).toEqual(["app/album.go: calls Put"]);
});

it("does not take the calls of an older method for those of a new namesake", async () => {
  const { found } = await retrieveFor(
    { "disk.ts": "export class Disk {\n  rootPath() {}\n}", "b.ts": "thing.rootPath();" },
    { "fake.ts": "export const fake = {\n  rootPath() {},\n};" },
  );
  expect(found).toEqual([]);
});

describe("a much-used function", () => {
  const caller = (call: string) => `import { total } from "../a";\n${call};`;
  const files = (count: number) => ({
    "a.ts": "export function total() {\n  OLD;\n}",
    ...many(count, (n) => [`same/c${n}.ts`, caller("total(x)")]),
    "same/y.ts": caller("total(null, true)"),
    "same/z.ts": caller("if (await total(x)) go()"),
  });

  it("is shown by a few callers that differ, with the number of all", async () => {
    const { found } = await edit(files(70));
    expect(found).toHaveLength(8);
    expect(found).toContainEqual(expect.stringContaining("calls total (72 calls in 72 files)"));
    expect(found).toEqual(expect.arrayContaining(["same/y.ts: calls total", "same/z.ts: calls total"]));
  });

  it("is shown by all its callers where they fit", async () => {
    expect((await edit(files(70), { reviewMode: "large" })).found).toHaveLength(72);
  });

  it("is not counted to the end, and the reason says so", async () => {
    expect((await edit(files(198))).found.join()).toContain(
      "(119 calls in 119 files; the name is in 81 more)",
    );
  });

  it("leaves room for the callers of another", async () => {
    const { found } = await edit(
      {
        ...files(40),
        "a.ts": "export function total(OLD) {} export function rare(x) {}",
        "far/away/b.ts": 'import { rare } from "../../a";\nrare();',
      },
      { budget: { maxChars: 1024 } },
    );
    expect(found).toContain("far/away/b.ts: calls rare");
  });
});

it("finds a call through its module in a file that has a function of the same name", async () => {
  const { found } = await edit({
    "job.py": "def main():\n    OLD\n",
    "own.py": "def main():\n    pass\nmain()\n",
    "both.py": "import job\ndef main():\n    job.main()\n",
  });
  expect(found).toEqual(["both.py: calls main"]);
});
