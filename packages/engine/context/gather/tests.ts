import { posix } from "node:path";
import { fileNameOf, stemOf } from "../../text/paths.ts";
import { filesNamed } from "../imports/folders.ts";
import { nearestFirst, proximity } from "../imports/proximity.ts";
import { familyOf, typeOfFile } from "../links/definers.ts";
import type { Lead, Trail } from "./lead.ts";

const TEST_ENDINGS = ["", ".test", ".spec", "_test", "_spec", "Test", "Tests"];
/** Outweighs any one keyword. */
const SYMBOL_WEIGHT = 10;

/** The test named after a changed file, where it names a changed definition. */
export function testLeads({ sources, edit, keywords }: Trail): Lead[] {
  const { path } = edit.file;
  if (typeOfFile(sources, path) !== "source") return [];
  const isTest = (other: string) =>
    typeOfFile(sources, other) === "test" && familyOf(other) === familyOf(path);
  const stems = [`test_${stemOf(path)}`, ...TEST_ENDINGS.map((ending) => stemOf(path) + ending)];
  const namesakes = stems.flatMap((stem) => filesNamed(sources.snapshot, stem + posix.extname(path)));
  const names = edit.symbols.slice(0, 10).map(({ definition }) => definition.name);
  return nearestFirst(namesakes.filter(isTest), path)
    .slice(0, 1)
    .map((test) => ({
      path: test,
      signal: "siblingTest",
      keywords: new Map([...keywords, ...names.map((name) => [name, SYMBOL_WEIGHT] as const)]),
      lines: 10,
      strength: ({ words }) => (words.some((word) => names.includes(word)) ? 0.9 : 0),
      reason: `tests ${fileNameOf(path)}`,
    }));
}

/** The code that a changed test is named after. */
export function subjectLeads({ sources, edit, keywords }: Trail): Lead[] {
  const { path } = edit.file;
  if (typeOfFile(sources, path) !== "test") return [];
  const name = fileNameOf(path).replace(/^test_|(?:[._](?:test|spec)|Tests?)(?=\.\w+$)/, "");
  const subjects = filesNamed(sources.snapshot, name).filter(
    (other) => typeOfFile(sources, other) === "source",
  );
  return nearestFirst(subjects, path)
    .slice(0, 1)
    .map((subject) => ({
      path: subject,
      signal: "siblingTest",
      keywords,
      lines: 30,
      orWhole: true,
      strength: ({ words }) => (words.length > 0 ? 0.9 : 0.5 * proximity(subject, path)),
      reason: `tested by ${fileNameOf(path)}`,
    }));
}
