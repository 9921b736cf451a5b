import type { Node } from "web-tree-sitter";
import { type Declared, field, type Language } from "./language.ts";
import type { Definition, Structure } from "./structure.ts";

/** A definition or closure whose end the walk has not passed yet. */
interface Open {
  end: number;
  definition: Definition | undefined;
  runs: boolean;
}

const isType = ({ kind }: { kind: Definition["kind"] }) => kind !== "function" && kind !== "value";

/** Every grammar has its own nodes for inheritance, but all put the names between a type's name and its body. */
function supertypesOf(node: Node, name: Node, text: string): string[] {
  const body = field(node, "body") ?? field(node, "value");
  if (!body) return [];
  let header = text.slice(name.endIndex, Math.min(body.startIndex, name.endIndex + 500));
  for (let depth = 0; depth < 3; depth++) header = header.replace(/<[^<>]*>|\[[^[\]]*\]/g, "");
  return header.match(/\b[A-Z]\w*\b(?![.\\]|::)/g) ?? [];
}

function define(declared: Declared, node: Node, open: Open[], text: string): Definition | undefined {
  const { name, kind } = declared;
  const around = open.at(-1);
  const inType = around?.definition !== undefined && isType(around.definition);
  const scope =
    inType || declared.owner !== undefined ? "member" : open.some((o) => o.runs) ? "local" : "top";
  if (!name || (scope === "local" && kind === "value")) return undefined;
  const span = declared.span ?? node;
  const end = span.endPosition;
  const owners = open.flatMap((item) => item.definition ?? []);
  return {
    name: name.text,
    kind,
    scope,
    owner: declared.owner || (owners.findLast(isType) ?? owners.at(-1))?.name,
    supertypes: declared.supertypes ?? (isType(declared) ? supertypesOf(node, name, text) : []),
    startLine: span.startPosition.row + 1,
    endLine: end.column === 0 ? end.row : end.row + 1,
    nameLine: name.startPosition.row + 1,
    nameOffset: name.startIndex,
  };
}

/** One walk inside WebAssembly. Tree-sitter queries would do the same, but compiling one costs more than parsing. */
export function extractStructure(root: Node, language: Language, text: string): Structure {
  const parsed = root.hasError ? "partial" : "whole";
  const structure: Structure = { definitions: [], imports: [], exports: [], prose: [], parsed };
  const { definitions, imports, exports = {}, closures, prose } = language;
  const types = new Set([...Object.keys({ ...definitions, ...imports, ...exports }), ...closures, ...prose]);
  const open: Open[] = [];

  for (const node of root.descendantsOfType([...types])) {
    const { type, startIndex } = node;
    if (prose.includes(type)) {
      if (startIndex >= (structure.prose.at(-1) ?? 0)) structure.prose.push(startIndex, node.endIndex);
      continue;
    }
    while ((open.at(-1)?.end ?? Infinity) <= startIndex) open.pop();
    for (const { reexport = false, ...binding } of imports[type]?.(node) ?? []) {
      const line = node.startPosition.row + 1;
      // A namespace counts as an import of itself, but its body is no part of that.
      const endLine = binding.name === "*" ? line : node.endPosition.row + 1;
      structure.imports.push({ ...binding, reexport: reexport && open.length === 0, line, endLine });
    }
    for (const item of exports[type]?.(node) ?? []) structure.exports.push(item);

    const rule = definitions[type];
    const declared = typeof rule === "string" ? [{ kind: rule, name: field(node, "name") }] : rule?.(node);
    const found = declared?.flatMap((item) => define(item, node, open, text) ?? []) ?? [];
    for (const definition of found) structure.definitions.push(definition);
    if (found[0] || closures.includes(type)) {
      open.push({
        end: node.endIndex,
        definition: found[0],
        runs: !found[0] || found[0].kind === "function",
      });
    }
  }

  if (!language.exports) {
    const top = structure.definitions.filter(({ scope, kind }) => scope === "top" && kind !== "extension");
    structure.exports = top.map(({ name }) => ({ name, local: name }));
  }
  return structure;
}
