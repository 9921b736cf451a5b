import { expect, test } from "vitest";
import { plantedSecrets } from "../../../test/support/planted-secrets.ts";
import { vendorTokens } from "../../../test/support/secret-corpus/corpus.ts";
import { MaskedPaths } from "./paths.ts";
import { createRedactor } from "./redactor.ts";

const token = (place: string) => plantedSecrets(place)[0]!.value;
const { mask } = createRedactor();
const names = (...paths: string[]) =>
  new MaskedPaths(
    paths.map((path) => ({ path })),
    mask,
  );

test.each([
  [`keys/${token("a")}.test.js`, "keys/<REDACTED:githubToken>.test.js"],
  [`src/${token("a")}/index.js`, "src/<REDACTED:githubToken>/index.js"],
  ["dump/password=hunter2.sql", "dump/password=<REDACTED:envAssignment>.sql"],
  ["db/20310102030405_add_password_to_users.rb", "db/20310102030405_add_password_to_users.rb"],
])("%s", (path, masked) => {
  expect(names(path).masked(path)).toBe(masked);
  expect(names(path).real(masked)).toBe(path);
  expect(mask(masked)).toBe(masked);
});

test("masks every vendor's token", () => {
  const paths = vendorTokens(20).map(({ value }) => `${value}.txt`);
  expect(paths.map(names(...paths).masked).filter((name) => !name.startsWith("<REDACTED:"))).toEqual([]);
});

test("files that would share a name get their own, in any order", () => {
  const paths = [`${token("a")}.js`, `${token("b")}.js`, "<REDACTED:githubToken>.js"];
  const { masked, real } = names(...paths);
  expect(new Set(paths.map(masked)).size).toBe(3);
  expect(paths.map(masked).map(real)).toEqual(paths);
  expect(paths.map(names(...paths.toReversed()).masked)).toEqual(paths.map(masked));
});
