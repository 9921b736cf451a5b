import { expect, it } from "vitest";
import { changeTo } from "../../../test/support/retrieval.ts";
import { surroundingsOf } from "./surroundings.ts";

const steps = (count: number) => "  step();\n".repeat(count);

async function around(path: string, text: string) {
  const { files, snapshot } = await changeTo({ [path]: text }, { [path]: text.replace("OLD", "NEW") });
  return (await surroundingsOf(files[0], snapshot)).map(({ startLine, endLine }) => [startLine, endLine]);
}

it("is the whole of a small file", async () => {
  expect(await around("a.ts", `${steps(100)}OLD;\n`)).toEqual([[1, 101]]);
});

it("is the enclosing function with its comment", async () => {
  const text = `${steps(200)}// Why.\nfunction f() {\n${steps(30)}OLD;\n${steps(30)}}\n${steps(200)}`;
  expect(await around("a.ts", text)).toEqual([[201, 264]]);
});

it("is 60 lines each way and the header in a long function", async () => {
  const text = `function f(\n  a,\n) {\n${steps(200)}OLD;\n${steps(200)}}\n`;
  expect(await around("a.ts", text)).toEqual([
    [1, 3],
    [144, 264],
  ]);
});

it("leaves out very long lines, and lock files", async () => {
  const long = `${"x".repeat(5000)}\n`;
  expect(await around("a.txt", `${long}a\nOLD\n${long}`)).toEqual([[2, 3]]);
  expect(await around("yarn.lock", "a\nOLD\n")).toEqual([]);
});
