import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { globFault, globMatcher } from "./glob.ts";

test.each([
  ["package-lock.json", ["package-lock.json", "web/package-lock.json"], ["package-lock.json5"]],
  ["*.snap", ["a.snap", "x/.y/.a.snap"], ["a.snapshot", "a.snap/b"]],
  ["**/*.snap", ["a.snap", ".github/a.snap"], ["snap"]],
  ["vendor/**", ["vendor/a", "vendor/.a/b"], ["src/vendor/a", "vendor"]],
  ["vendor/", ["vendor/a", "src/vendor/a/b"], ["vendor", "vendors/a"]],
  ["src/generated", ["src/generated/a.ts"], ["lib/src/generated/a.ts"]],
  ["/README.md", ["README.md"], ["docs/README.md"]],
  ["./docs/*.md", ["docs/a.md"], ["docs/a/b.md"]],
  ["src\\gen\\**", ["src/gen/a.ts"], ["src/a.ts"]],
  ["src/**.ts", ["src/a.ts", "src/b/a.ts"], ["a.ts"]],
  ["{src,lib/x}/*.{ts, js}", ["src/a.ts", "lib/x/a.js"], ["lib/a.js"]],
  ["**/?(*.)+(spec|test).[jt]s?(x)", ["a/b.spec.tsx", "test.js"], ["a/b.ts"]],
  ["app/(shop)/[id]/**", ["app/(shop)/[id]/page.tsx"], ["app/shop/[id]/page.tsx"]],
  ["v[!0-4]?.c++", ["v5a.c++"], ["v4a.c++", "v/a.c++"]],
  ["資料/*.md", ["資料/設計.md"], ["設計.md"]],
  ["", [], ["a"]],
])("%s", (glob, matched, passed) => {
  expect([...matched, ...passed].filter(globMatcher([glob]))).toEqual(matched);
});

test("a later ! takes paths back", () => {
  expect(["docs/a.md", "docs/api.md", "a.ts"].filter(globMatcher(["docs/**", "!api.md"]))).toEqual([
    "docs/a.md",
  ]);
});

test("agrees with picomatch on anchored globs", () => {
  const text = (...units: string[]) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 });
  const segment = fc.oneof(fc.constant("**"), text("a", "b", "?", "*a", "*b"));
  const globs = fc
    .tuple(fc.array(segment, { maxLength: 4 }), text("a", "b"))
    .map(([folders, end]) => [...folders, `*${end}`].join("/"));
  const paths = fc.array(text("a", "b"), { minLength: 1, maxLength: 5 }).map((parts) => parts.join("/"));
  fc.assert(
    fc.property(globs, paths, (glob, path) => globMatcher([`/${glob}`])(path) === picomatch(glob)(path)),
    { numRuns: 2000 },
  );
});

test("no text makes it throw", () => {
  const glob = fc.string({ unit: fc.constantFrom(..."*?[]{}()!^-,|\\/.az$@+\n") });
  fc.assert(
    fc.property(glob, (text) => typeof globMatcher([text])("a/z") === "boolean"),
    { numRuns: 3000 },
  );
});

test("globs that hang a backtracking matcher end", () => {
  expect(globMatcher([`${"*a".repeat(100)}*b`])("a".repeat(4000))).toBe(false);
  expect(globMatcher([`${"**/a/".repeat(60)}b`])("a/".repeat(2000))).toBe(false);
  expect(globFault("{a,b}".repeat(50))).toMatch(/200 alternatives/);
  expect(globFault("src/!(a|b).ts")).toMatch(/not supported/);
});
