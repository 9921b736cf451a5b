import type { ParserPlugin } from "@babel/parser";
import { type ParseError, parse as parseJson } from "jsonc-parser";
import type { Node } from "web-tree-sitter";
import { parseAllDocuments, visit } from "yaml";
import { parserFor } from "../context/structure/grammar.ts";
import type { Language } from "../context/structure/language.ts";
import { languageOf } from "../context/structure/languages.ts";
import { pythonLayoutErrors } from "./python-layout.ts";

/** The offsets of a text's syntax errors, or nothing if it could not be parsed in time. */
type Checker = (text: string) => Promise<number[] | undefined>;

const MAX_CHECKED_CHARS = 1_000_000;
const MAX_PARSE_MILLISECONDS = 2000;

/** Tells whether code can stand in the place of `original` without adding a syntax error. */
export async function syntaxGuard(path: string, above: string[], original: string[], below: string[]) {
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const [head, tail] = [text(above), text(below)];
  const unchanged = head + text(original) + tail;
  const check = checkerFor(path, unchanged);
  const before = unchanged.length > MAX_CHECKED_CHARS ? undefined : await check?.(unchanged);
  const inTemplate = languageOf(path)?.embedded !== undefined;

  return async (code: string[]): Promise<boolean> => {
    const balanced = balance(text(code)) === balance(text(original));
    if (!check) return balanced || /\.(md|markdown|txt|rst|adoc)$/i.test(path);
    const after = before && (await check(head + text(code) + tail));
    if (!before || !after) return false;
    if (after.length === 0) return balanced || !inTemplate;
    // The parser fails on this file anyway, as with macros and templates, and one error can hide the next.
    const end = head.length + text(code).length;
    return balanced && after.length <= before.length && !after.some((at) => at >= head.length && at < end);
  };
}

/** The brackets and quotes that a text leaves open, which is all that can be told without a parser. */
function balance(text: string): string {
  const count = (character: string) => text.split(character).length - 1;
  const brackets = ["()", "[]", "{}"].map(([open = "", close = ""]) => count(open) - count(close));
  return [...brackets, (count('"') - count('\\"')) % 2, count("`") % 2].join();
}

function checkerFor(path: string, unchanged: string): Checker | undefined {
  if (/\.(json[c5]?|ipynb|webmanifest)$/i.test(path)) {
    // Comments and trailing commas are allowed only where the file shows that its reader takes them.
    const strictest = [
      { disallowComments: true, allowTrailingComma: false },
      { disallowComments: false, allowTrailingComma: false },
    ].find((dialect) => jsonErrors(unchanged, dialect).length === 0);
    return async (text) => jsonErrors(text, strictest ?? { allowTrailingComma: true });
  }
  if (/\.ya?ml$/i.test(path)) return async (text) => yamlErrors(text);
  const language = languageOf(path);
  if (language?.modules === "javascript") return (text) => scriptErrors(language, text);
  return language && ((text) => codeErrors(language, text));
}

/** Babel, because tree-sitter lets pass what stops a script from loading: a name declared twice, a lone `try`. */
async function scriptErrors({ grammar, embedded }: Language, text: string): Promise<number[]> {
  const { parse } = await import("@babel/parser");
  const plugins: ParserPlugin[] = ["decorators-legacy", "decoratorAutoAccessors"];
  if (grammar !== "typescript") plugins.push("jsx");
  if (grammar !== "javascript") plugins.push("typescript");
  else if (text.includes("@flow")) plugins.push("flow");
  try {
    const { errors } = parse(embedded?.(text) ?? text, {
      plugins,
      sourceType: "unambiguous",
      errorRecovery: true,
      attachComment: false,
      allowReturnOutsideFunction: true,
      allowUndeclaredExports: true,
    });
    return errors?.map(({ pos }) => pos) ?? [];
  } catch (error) {
    // Babel throws the errors that it cannot recover from.
    return [error instanceof SyntaxError && "pos" in error ? Number(error.pos) : 0];
  }
}

function jsonErrors(text: string, dialect: Parameters<typeof parseJson>[2]): number[] {
  const errors: ParseError[] = [];
  parseJson(text, errors, dialect);
  return errors.map(({ offset }) => offset);
}

function yamlErrors(text: string): number[] {
  return parseAllDocuments(text).flatMap((document) => {
    const errors = document.errors.map(({ pos }) => pos[0]);
    // The parser itself lets an alias pass whose anchor is gone.
    visit(document, {
      Alias: (_, alias) => void (alias.resolve(document) || errors.push(alias.range?.[0] ?? 0)),
    });
    return errors;
  });
}

async function codeErrors(language: Language, text: string): Promise<number[] | undefined> {
  const parser = await parserFor(language.grammar);
  const deadline = performance.now() + MAX_PARSE_MILLISECONDS;
  const progressCallback = () => performance.now() > deadline;
  const tree = parser.parse(text, null, { progressCallback });
  try {
    if (!tree) return;
    return [
      ...flaggedErrors(tree.rootNode),
      ...strayClauses(tree.rootNode, language, text),
      ...(language.modules === "python" ? pythonLayoutErrors(tree.rootNode, text) : []),
    ];
  } finally {
    tree?.delete();
    parser.reset();
  }
}

function flaggedErrors(root: Node): number[] {
  const errors: number[] = [];
  const pending = root.hasError ? [root] : [];
  for (const node of pending) {
    const faulty = node.children.filter((child) => child.hasError);
    if (node.isError || faulty.length === 0) errors.push(node.startIndex);
    pending.push(...faulty);
  }
  return errors;
}

/** Tree-sitter reads a keyword as a name where no keyword fits, such as an `else` that has lost its `if`. */
function strayClauses(root: Node, language: Language, text: string): number[] {
  const clause =
    language.modules === "ruby"
      ? /\b(?:end|else|elsif|when|rescue|ensure)$/gm
      : /\b(?:else|catch|finally)\b/g;
  return [...text.matchAll(clause)]
    .filter(({ index, 0: word }) => {
      const node = root.descendantForIndex(index, index + word.length);
      return /^(type_)?identifier$/.test(node?.type ?? "") && node?.text === word && text[index - 1] !== ".";
    })
    .map(({ index }) => index);
}
