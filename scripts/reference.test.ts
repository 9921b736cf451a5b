import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CONFIG_TEMPLATE } from "../cli/policy/templates.ts";
import { referenceFiles } from "./reference.ts";

const files = await referenceFiles();

test.each(Object.keys(files))("%s is up to date (npm run reference)", (path) => {
  expect(readFileSync(new URL(`../${path}`, import.meta.url), "utf8")).toBe(files[path]);
});

test("the editors' schema accepts what Riffle accepts and marks mistakes", () => {
  const accepts = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(files["schemas/config.schema.json"]));
  expect(accepts(parse(CONFIG_TEMPLATE))).toBe(true);
  expect(accepts({ version: 1, exclude: { files: "*.snap" }, review: { reviewers: "auto" } })).toBe(true);
  expect(accepts({ review: { severty: "strict" } })).toBe(false);
  expect(accepts({ gate: { failOn: "sometimes" } })).toBe(false);
});
