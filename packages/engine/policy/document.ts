import {
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { PolicyProblem } from "../artifact/plan.ts";
import { messageOf } from "../errors.ts";

export type KeyPath = readonly (string | number)[];

/** A YAML or JSON file, as far as it could be read. */
export interface PolicyDocument {
  file: string;
  value: unknown;
  /** Its syntax errors. */
  problems: PolicyProblem[];
  /** Absent where the value came from no file of its own. */
  text?: string;
  lineOf(path: KeyPath): number | undefined;
}

const MAX_YAML_LENGTH = 100_000;
const QUOTE_HINT = "Put quotes around a value that starts with *, ! or @, such as a glob";

export function documentOf(file: string, value: unknown, problems: PolicyProblem[] = []): PolicyDocument {
  return { file, value, problems, lineOf: () => undefined };
}

/** What pasting from a chat or a web page leaves, and a parser's own message does not name. */
function pasteHint(text: string): string {
  if (/^\s*```/.test(text)) return ". Remove the ``` lines around it";
  const at = text.search(/[\u00a0\u3000\u201c\u201d]/);
  if (at === -1) return "";
  return `. Line ${text.slice(0, at).split("\n").length} holds a no-break or wide space, or a curly quote`;
}

function readJson(file: string, text: string): PolicyDocument {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error)
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase();
    const line = lineAt(error.offset);
    return documentOf(file, {}, [
      { level: "error", file, line, message: `not valid JSON: ${cause}${pasteHint(text)}` },
    ]);
  }
  const lineOf = (path: KeyPath) => {
    const node = tree && findNodeAtLocation(tree, [...path]);
    return node && lineAt(node.offset);
  };
  return { file, value: tree ? getNodeValue(tree) : {}, problems: [], lineOf };
}

function syntaxFaults(document: Document, text: string): { offset: number; message: string }[] {
  const unknownTags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
  const faults = [...document.errors, ...unknownTags].map(({ pos: [offset], code, message }) => {
    if (code === "MULTIPLE_DOCS") return { offset, message: "a second document starts here: remove the ---" };
    if (/^\t/m.test(text)) return { offset, message: `${message}. Indent with spaces, not tabs` };
    return { offset, message: /[*!@]/.test(text.charAt(offset)) ? `${message}. ${QUOTE_HINT}` : message };
  });
  const anchors = new Set<string>();
  visit(document, {
    Value: (_, { anchor }) => void (anchor && anchors.add(anchor)),
    Alias(_, { source, range }) {
      if (!anchors.has(source))
        faults.push({ offset: range?.[0] ?? 0, message: `*${source} is no alias. ${QUOTE_HINT}` });
    },
  });
  return faults.sort((a, b) => a.offset - b.offset);
}

function parseYaml(text: string) {
  if (text.length > MAX_YAML_LENGTH) throw new Error(`the file is over ${MAX_YAML_LENGTH} characters`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text.trimEnd().replace(/\n---$/, "\n"), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: "error",
  });
  return { document, lineCounter };
}

function readYaml(file: string, text: string): PolicyDocument {
  const { document, lineCounter } = parseYaml(text);
  const lineAt = (node: unknown) =>
    isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;
  const sections = isMap(document.contents) ? document.contents.items : [];
  const faults = syntaxFaults(document, text).map(({ offset, message }) => {
    const { line } = lineCounter.linePos(offset);
    return { line, message, section: sections.findLast(({ key }) => (lineAt(key) ?? 0) <= line) };
  });
  // A syntax error costs the top-level section that holds it, so that a deny list or a gate elsewhere stands.
  const broken = new Set(faults.map(({ section }) => section));
  if (isMap(document.contents)) document.contents.items = sections.filter((section) => !broken.has(section));
  else if (faults.length > 0) document.contents = null;
  return {
    file,
    value: document.toJS({ maxAliasCount: 100 }) ?? {},
    problems: faults.slice(0, 1).map(({ line, message, section }) => ({
      level: "error",
      file,
      line,
      key: isScalar(section?.key) ? /^\w+$/.exec(String(section.key.value))?.[0] : undefined,
      message: `not valid YAML: ${message}${pasteHint(text)}`,
    })),
    lineOf(path) {
      const parent = document.getIn(path.slice(0, -1), true);
      const pair =
        isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
      return lineAt(pair ? pair.key : document.getIn(path, true));
    },
  };
}

function quoted(value: string): string {
  if (/^["'].*,/.test(value)) return quoted(`[${value}]`);
  if (!/^(?:\[|\{\s*\w+: )/.test(value)) return /^["'|>&]/.test(value) ? value : JSON.stringify(value);
  return value.replace(/"[^"]*"|'[^']*'|(?:\{[^{}\s:]*\}|[^\s,[\]{}])+/g, (item) =>
    /^[^"']*[*!{]/.test(item) ? JSON.stringify(item) : item,
  );
}

/** Puts quotes around the value on each line that YAML rejects, such as `globs: *.ts,*.tsx`. */
function withQuotes(text: string, passes = 4): string {
  const { document, lineCounter } = parseYaml(text);
  const faulty = new Set(syntaxFaults(document, text).map(({ offset }) => lineCounter.linePos(offset).line));
  const lines = text.split("\n").map((line, at) => {
    const [, start, value] = /^( *(?:- +)?[\w-]+: +| *- +)(\S.*)$/.exec(line) ?? [];
    const isAlias = /^\*[\w-]+$/.test(value ?? "") && text.includes(`&${value?.slice(1)}`);
    return faulty.has(at + 1) && value && !isAlias ? start + quoted(value.replace(/ #.*/, "").trim()) : line;
  });
  const repaired = lines.join("\n");
  // One fault can hide those after it from the parser.
  return repaired === text || passes === 1 ? repaired : withQuotes(repaired, passes - 1);
}

function read(file: string, text: string, repair: (yaml: string) => string): PolicyDocument {
  try {
    if (file.endsWith(".toml")) return documentOf(file, parseToml(text));
    return file.endsWith(".json") ? readJson(file, text) : readYaml(file, repair(text));
  } catch (error) {
    const line = error instanceof TomlError ? error.line : undefined;
    const message = `cannot be read: ${messageOf(error).split("\n")[0]}${pasteHint(text)}`;
    return documentOf(file, {}, [{ level: "error", file, line, message }]);
  }
}

/** JSON or TOML by the file's name, or else YAML. An empty file is an empty map. */
export function readDocument(file: string, text: string): PolicyDocument {
  return { ...read(file, text, (yaml) => yaml), text };
}

/** For files whose own tools accept globs and sentences that YAML does not. */
export const readLeniently = (file: string, text: string) => read(file, text, withQuotes);

/** Text between two rules that does not start with a key is no front matter, and stays in the body. */
export function readFrontMatter(file: string, text: string): { head: PolicyDocument; body: string } {
  const [, head, body = ""] = /^(\s*---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n(.*))?$/s.exec(text) ?? [];
  const isHead = head !== undefined && /^\s*---\s*(?:#.*\n\s*)*(?:["']?[\w-]+["']?:|$)/.test(head);
  return isHead ? { head: readLeniently(file, head), body } : { head: documentOf(file, {}), body: text };
}
