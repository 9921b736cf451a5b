import type { PolicyProblem } from "../../artifact/plan.ts";
import { createRedactor } from "../../redaction/redactor.ts";
import { uniqueBy } from "../../text/group-by.ts";
import { isBelow } from "../../text/paths.ts";
import { readFrontMatter } from "../document.ts";
import type { PolicyFiles } from "../files.ts";
import type { Rule } from "../policy.ts";
import { MAX_PROSE_LENGTH, type SourceFile } from "../source-file.ts";
import type { Reading } from "./formats.ts";
import { ownerOf, READERS, type Reader } from "./readers.ts";
import { type Reference, referencesIn, referencesTo } from "./references.ts";

export interface RulesRequest {
  sources: readonly SourceFile[];
  /** For what a rule imports. */
  files: PolicyFiles;
  /** The folders above the changed files. */
  folders: readonly string[];
  readOtherReviewers: boolean;
  isDenied(path: string): boolean;
}

export interface Rules {
  rules: Rule[];
  problems: PolicyProblem[];
  /** The files that the rules brought in. */
  imported: SourceFile[];
}

const MAX_HOPS = 4;
const MAX_REFERENCES = 600;

/** A comment on lines of its own is a note to people, such as a template's examples. */
function withoutComments(text: string): string {
  return text.replace(/^<!--.*?(-->|$(?!.))/gms, (comment, closed) => (closed ? "" : comment)).trim();
}

function withText(rule: Rule, text: string, { path, truncated }: SourceFile): Rule {
  const isCut = truncated === true || text.length > MAX_PROSE_LENGTH;
  return { ...rule, path, text: withoutComments(text.slice(0, MAX_PROSE_LENGTH)), truncated: isCut };
}

interface RuleFile extends Reading {
  file: SourceFile;
  reader: Reader;
  folder: string;
}

function readRuleFiles({ sources, readOtherReviewers }: RulesRequest): RuleFile[] {
  const depth = (path: string) => path.split("/").length;
  const exists = (start: string) => sources.some(({ path }) => path.startsWith(start));
  return READERS.filter(({ vendor }) => readOtherReviewers || !vendor).flatMap((reader) =>
    sources
      .flatMap((file) => {
        const folder = ownerOf(reader, file.path);
        if (folder === undefined || reader.unless?.some(exists)) return [];
        const reading: Reading = file.fault
          ? {
              notes: [],
              problems: [{ level: "warning", file: file.path, message: `not read: ${file.fault}` }],
            }
          : reader.format(file);
        return [{ file, reader, folder, ...reading }];
      })
      .sort((a, b) => b.folder.length - a.folder.length || depth(a.file.path) - depth(b.file.path)),
  );
}

/** A rule as its file has it, with what it brings in. */
interface Branch {
  rule: Rule;
  reader: Reader;
  references: Reference[];
  children: Branch[];
}

function branchesOf(ruleFiles: readonly RuleFile[], { files, folders }: RulesRequest): Promise<Branch[]> {
  const branches = ruleFiles.flatMap(({ file, reader, folder, notes }) =>
    notes.map(async ({ text = "", include, applyTo = [], topic, id }) => {
      const except = ruleFiles
        .filter((other) => id && other.disables?.includes(id) && isBelow(`${other.folder}/`, folder))
        .map((other) => other.folder);
      const takesAll = applyTo.every((glob) => glob === "**" || glob === "**/*");
      const scope = {
        folder,
        applyTo: takesAll ? [] : applyTo,
        except,
        topic,
        standing: reader.standing ?? "reviewers",
      };
      const rule = withText({ ...scope, path: "", text, truncated: false }, text, file);
      const references = include
        ? await referencesTo(include, folder, files, folders)
        : /\.mdc?$/i.test(file.path)
          ? referencesIn(rule, reader.followsLinks)
          : [];
      return { rule, reader, references, children: [] };
    }),
  );
  return Promise.all(branches);
}

/** A hop at a time, so that each hop is one request however many files take it. */
async function follow(roots: readonly Branch[], request: RulesRequest): Promise<Omit<Rules, "rules">> {
  const problems: PolicyProblem[] = [];
  const imported = new Map<string, SourceFile>();
  const seen = new Set(roots.map(({ rule }) => placeOf(rule)));
  const redactor = createRedactor();
  const isDenied = (path: string) => redactor.isDenied(path) || request.isDenied(path);
  let room = MAX_REFERENCES;

  for (let hop = 0, level = roots; level.length > 0; hop++) {
    const all = level.flatMap((branch) => branch.references.map((reference) => ({ branch, ...reference })));
    const wanted = all.slice(0, hop < MAX_HOPS ? room : 0);
    room -= wanted.length;
    const read = await request.files.read(
      wanted.flatMap(({ paths }) => paths).filter((one) => !isDenied(one)),
    );
    const found = new Map(read.map((file) => [file.path, file]));
    const next: Branch[] = [];
    for (const [at, { branch, written, paths, folder = branch.rule.folder }] of all.entries()) {
      const { rule, reader } = branch;
      const [file] = paths.flatMap((path) => found.get(path) ?? []);
      const isRefused = file ? isDenied(file.target ?? file.path) : paths.some(isDenied);
      if (!file || file.fault || isRefused) {
        const limit = at >= wanted.length && `imports stop at ${MAX_HOPS} hops and ${MAX_REFERENCES} files`;
        const cause = isRefused
          ? "it is a denied file"
          : (file?.fault ?? (limit || "no such file in the repository"));
        // Other tools' files are full of words with an @ that name nothing, and of paths long gone.
        if (/\.mdc?$/i.test(written) && (file || limit || isRefused || rule.standing === "own"))
          problems.push({ level: "warning", file: rule.path, message: `${written} is not read: ${cause}` });
        continue;
      }
      const isMarkdown = /\.mdc?$/i.test(file.path);
      const text = isMarkdown ? readFrontMatter(file.path, file.text).body : file.text;
      const child = withText(rule.applyTo.length > 0 ? rule : { ...rule, folder }, text, file);
      imported.set(file.path, file);
      if (seen.has(placeOf(child))) continue;
      seen.add(placeOf(child));
      const references = isMarkdown ? referencesIn(child, reader.followsLinks) : [];
      const made = { rule: child, reader, references, children: [] };
      branch.children.push(made);
      next.push(made);
    }
    level = next;
  }
  return { problems, imported: [...imported.values()] };
}

const scopeOf = ({ folder, applyTo, except, topic }: Rule) =>
  JSON.stringify([folder, applyTo, except, topic]);
const placeOf = (rule: Rule) => `${rule.path} ${rule.standing} ${scopeOf(rule)}`;
const flattened = ({ rule, children }: Branch): Rule[] => [rule, ...children.flatMap(flattened)];

/** CLAUDE.md is often a copy of AGENTS.md, a link to it, or the one line that imports it. */
export function withoutRepeats(rules: readonly Rule[]): Rule[] {
  const onlyImports = /^(?:@\S+\s*)*$/;
  const withWords = rules.filter(({ text }) => !onlyImports.test(text));
  return uniqueBy(withWords, (rule) => scopeOf(rule) + rule.text);
}

/** Lost prose cannot pass a change that the gate should stop, so whatever is wrong here is a warning. */
export async function loadRules(request: RulesRequest): Promise<Rules> {
  const ruleFiles = readRuleFiles(request);
  const branches = await branchesOf(ruleFiles, request);
  const { problems, imported } = await follow(branches, request);
  const faults = ruleFiles.flatMap((ruleFile) => ruleFile.problems ?? []);
  return {
    rules: withoutRepeats(branches.flatMap(flattened)),
    problems: [...faults, ...problems].map((problem) => ({ ...problem, level: "warning" })),
    imported,
  };
}
