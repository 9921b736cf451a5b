import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { PolicyProblem } from "@riffle/engine/artifact/plan";
import { errorsIn } from "@riffle/engine/artifact/rules";
import { PermanentError } from "@riffle/engine/errors";
import { Config } from "@riffle/engine/policy/config";
import { readDocument, readLeniently } from "@riffle/engine/policy/document";
import { openFiles } from "@riffle/engine/policy/files";
import { describeProblem } from "@riffle/engine/policy/report";
import { flatten, nest, readLayer } from "@riffle/engine/policy/resolve-config";
import type { SourceFile } from "@riffle/engine/policy/source-file";
import { decodeText } from "@riffle/engine/text/lines";
import { applyEdits, modify } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { isCollection, isMap, isSeq, parseDocument } from "yaml";
import { refuseLinks } from "../local/files.ts";
import { printableLine } from "../output/printable.ts";
import { openFolder, reportProblems } from "./folder-policy.ts";
import { SETTINGS_FILES, type SettingsFile } from "./foreign-settings.ts";

export interface ForeignFile {
  file: SourceFile;
  kind: SettingsFile;
  folder: string;
}

/** Other reviewers' settings in the work tree. */
export async function findForeignSettings(root: string): Promise<ForeignFile[]> {
  const files = await openFiles(await openFolder(root));
  const paths = (await files.list("", "all")).map(({ path }) => path);
  const found = SETTINGS_FILES.map(async (kind) => {
    const [name = ""] = kind.names;
    const top = kind.names.filter((one) => paths.includes(one)).slice(0, 1);
    const below = kind.nested ? paths.filter((path) => path.endsWith(`/${name}`)) : [];
    return (await files.read([...top, ...below])).map((file) => {
      return { file, kind, folder: top.includes(file.path) ? "" : file.path.slice(0, -name.length - 1) };
    });
  });
  return (await Promise.all(found)).flat();
}

interface Copy {
  key: string;
  value: unknown;
  source: string;
}

const isEmpty = (value: unknown) => value === "" || (Array.isArray(value) && value.length === 0);
const isValid = (key: string, value: unknown) => Config.safeParse(nest([[key, value]])).success;

function translate({ file, kind, folder }: ForeignFile) {
  const document = readLeniently(file.path, file.text);
  const problems: PolicyProblem[] = file.fault
    ? [{ level: "error", file: file.path, message: `not read: ${file.fault}` }]
    : document.problems;
  const all = new Map(flatten(document.value));
  const copies: Copy[] = [];
  const lost: string[] = [];
  for (const [name, written] of all) {
    if (isEmpty(written) || name === "$schema" || kind.guidance.test(name)) continue;
    const applies = Object.hasOwn(kind.keys, name) && (!folder || name === kind.nested);
    const translation = applies ? kind.keys[name]?.(written, { folder, all }) : undefined;
    if (!translation) lost.push(name);
    lost.push(...(translation?.lost ?? []).map((item) => `${name} (${item})`));
    for (const [key, value] of Object.entries(translation?.values ?? {})) {
      const bad = Array.isArray(value) ? value.filter((item) => !isValid(key, [item])) : [];
      const kept = Array.isArray(value) ? value.filter((item) => !bad.includes(item)) : value;
      lost.push(...bad.map((item) => `${name} (${item})`));
      if (!isValid(key, kept)) lost.push(name);
      else if (!isEmpty(kept)) copies.push({ key, value: kept, source: `${file.path} (${name})` });
    }
  }
  // Where reviews are off, it does not matter which pushes they would have followed.
  const isOff = copies.some(({ value }) => value === "on-request");
  return { copies: copies.filter(({ value }) => !isOff || value !== "first-push"), lost, problems };
}

/** Lists grow. A value that the team or an earlier tool has set stays. */
function merge(values: Map<string, unknown>, { key, value, source }: Copy): string | undefined {
  const before = values.get(key);
  if (Array.isArray(value)) {
    const held = Array.isArray(before) ? before : [];
    const added = value.filter((item) => !held.includes(item));
    // An allowlist starts by excluding everything, and must not take back what the list excludes already.
    if (added.length > 0) values.set(key, value[0] === "**" ? [...added, ...held] : [...held, ...added]);
    return added.length > 0 ? `${key}: added ${added.join(", ")}, from ${source}` : undefined;
  }
  if (before === value) return undefined;
  if (before !== undefined) return `${key}: kept ${before}, not ${value} from ${source}`;
  values.set(key, value);
  return `${key}: ${value}, from ${source}`;
}

/** Comments and order survive. */
function edited(name: string, text: string, changes: [key: string, value: unknown][]): string {
  if (name.endsWith(".json")) {
    const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
    return changes.reduce(
      (json, [key, value]) => applyEdits(json, modify(json, key.split("."), value, options)),
      text,
    );
  }
  const document = parseDocument(text.trimEnd().replace(/\n---$/, "\n"));
  for (const [key, value] of changes) {
    const path = key.split(".");
    // A section whose keys are all commented out holds nothing yet.
    if (!isMap(document.contents)) Object.assign(document, { contents: document.createNode({}) });
    if (!isCollection(document.get(path[0]))) document.set(path[0], document.createNode({}));
    const [old, node] = [document.getIn(path, true), document.createNode(value)];
    if (isSeq(old) && isSeq(node)) {
      old.items = node.items.map((item) => old.items.find((one) => String(one) === String(item)) ?? item);
    } else document.setIn(path, node);
  }
  const written = document.toString({ lineWidth: 0 });
  return text.includes("\r\n") ? written.replace(/\r?\n/g, "\r\n") : written;
}

/** Copies other reviewers' ignore lists and triggers into the settings file `name`, and says what became of each. */
export async function importSettings(
  root: string,
  name: string,
  foreign: readonly ForeignFile[],
): Promise<void> {
  refuseLinks(root, name);
  const text = decodeText(readFileSync(join(root, name)));
  const { assignments, problems } = readLayer(readDocument(name, text));
  const [error] = errorsIn(problems);
  if (error) throw new PermanentError(`Nothing was imported. Mend this first: ${describeProblem(error)}`);

  const before = new Map(assignments.map(({ key, value }) => [key, value]));
  const values = new Map(before);
  const translated = foreign.map((one) => ({ path: one.file.path, ...translate(one) }));
  const copied = translated.flatMap(({ copies }) => copies).flatMap((copy) => merge(values, copy) ?? []);
  const changes = [...values].filter(([key, value]) => before.get(key) !== value);
  if (changes.length > 0) await writeFileAtomic(join(root, name), edited(name, text, changes));

  const lost = translated.flatMap(({ path, lost }) => (lost.length > 0 ? `${path}: ${lost.join(", ")}` : []));
  const print = (title: string, lines: string[]) =>
    lines.length > 0 && console.log([title, ...lines.map(printableLine)].join("\n  "));
  if (!copied[0])
    console.log(foreign[0] ? "There is nothing new to import." : "No other reviewer's settings were found.");
  print(`Imported into ${name}:`, copied);
  print("No counterpart in Riffle:", lost);
  reportProblems(
    translated.flatMap((one) => one.problems).map((problem) => ({ ...problem, level: "warning" })),
  );
}
