import type { Node } from "web-tree-sitter";
import { type Binding, childOfType, field, type Language, unquoted } from "../language.ts";
import type { Export } from "../structure.ts";

function specifiers(list: Node | undefined) {
  return (list?.namedChildren ?? []).flatMap((specifier) => {
    const [name, alias] = ["name", "alias"].map((key) => field(specifier, key)?.text.replace(/["']/g, ""));
    return name ? [{ name, local: alias ?? name }] : [];
  });
}

function importStatement(node: Node): Binding[] {
  const required = childOfType(node, "import_require_clause");
  const from = unquoted(field(required ?? node, "source"));
  if (required) return [{ from, name: "*", local: required.firstNamedChild?.text ?? "" }];
  const clause = childOfType(node, "import_clause");
  if (!clause) return [{ from, name: "*", local: "" }];
  return clause.namedChildren.flatMap((part) => {
    if (part.type === "identifier") return [{ from, name: "default", local: part.text }];
    if (part.type === "namespace_import") return [{ from, name: "*", local: part.lastChild?.text ?? "" }];
    return specifiers(part).map((names) => ({ from, ...names }));
  });
}

function reexports(node: Node): Binding[] {
  const from = unquoted(field(node, "source"));
  if (!from) return [];
  const clause = childOfType(node, "export_clause");
  const whole = { name: "*", local: childOfType(node, "namespace_export")?.lastChild?.text ?? "*" };
  return (clause ? specifiers(clause) : [whole]).map((names) => ({ from, ...names, reexport: true }));
}

/** `const a = require("a")`, `const A = lazy(() => import("a"))` and `const { a, b: c } = await import("a")`. */
function loadedInto(node: Node): Binding[] {
  const value = field(node, "value");
  if (!value || value.endIndex - value.startIndex > 300) return [];
  const lazy = /^[\w.]*(?:lazy|dynamic)\w*\(\s*\(\) =>\s+import\(\s*["']([^"']+)["']\s*\)\s*[,)]/.exec(
    value.text,
  )?.[1];
  if (lazy) return [{ from: lazy, name: "default", local: field(node, "name")?.text ?? "" }];
  const from = /^(?:require|await\s+import)\(\s*["']([^"']+)["']\s*,?\s*\)$/.exec(value.text)?.[1];
  const target = from && field(node, "name");
  if (!from || !target) return [];
  if (target.type === "identifier") return [{ from, name: "*", local: target.text }];
  return properties(target).map((names) => ({ from, ...names }));
}

function properties(object: Node): Export[] {
  return object.namedChildren.flatMap((part) => {
    if (part.type === "comment") return [];
    if (/^(spread|rest)_/.test(part.type)) return [{ name: "*", local: "*" }];
    const name = (field(part, "key") ?? field(part, "name") ?? field(part, "left") ?? part).text;
    const value = field(part, "value");
    return [{ name, local: value?.type === "identifier" ? value.text : name }];
  });
}

function declaredNames(declaration: Node | null | undefined): string[] {
  if (!declaration) return [];
  if (declaration.type === "identifier") return [declaration.text];
  if (declaration.type === "ambient_declaration") return declaredNames(declaration.firstNamedChild);
  if (/^(lexical|variable)_declaration$/.test(declaration.type)) {
    return declaration.namedChildren.flatMap(declaredNames);
  }
  const name = field(declaration, "name");
  if (!name) return declaration.type === "comment" ? [] : ["*"];
  if (!name.type.endsWith("_pattern")) return [name.text];
  return name.descendantsOfType(["identifier", "shorthand_property_identifier_pattern"]).map((n) => n.text);
}

/** The name in `export default Cart`, or in a wrapped component such as `observer(Cart)`. */
export function exportedName(value: Node): string | undefined {
  if (value.type === "identifier") return value.text;
  const inner = value.type === "call_expression" ? field(value, "arguments")?.firstNamedChild : undefined;
  return inner ? exportedName(inner)?.match(/^[A-Z].*/)?.[0] : undefined;
}

function exportStatement(node: Node): Export[] {
  if (field(node, "source")) return [];
  const clause = childOfType(node, "export_clause");
  if (clause) return specifiers(clause).map(({ name, local }) => ({ name: local, local: name }));
  const value = field(node, "value");
  if (value) return [{ name: "default", local: exportedName(value) ?? "default" }];
  const names = declaredNames(field(node, "declaration"));
  if (node.children.some((child) => child.type === "default")) {
    return [{ name: "default", local: names[0] ?? "*" }];
  }
  return (names.length > 0 ? names : ["*"]).map((name) => ({ name, local: name }));
}

function commonJsExports(node: Node): Export[] {
  const target = /^(?:module\.exports|exports)(?:\.([\w$]+))?$/.exec(field(node, "left")?.text ?? "");
  const value = target && field(node, "right");
  if (!target || !value) return [];
  const local = value.type === "identifier" ? value.text : field(value, "name")?.text;
  const own = target[1]
    ? [{ name: target[1], local: local ?? target[1] }]
    : [{ name: "default", local: local ?? "*" }, ...(value.type === "object" ? properties(value) : [])];
  return [...own, { name: "*", local: "*" }];
}

export const javascriptModules: Pick<Language, "imports" | "exports"> = {
  imports: {
    import_statement: importStatement,
    export_statement: reexports,
    variable_declarator: loadedInto,
  },
  exports: { export_statement: exportStatement, assignment_expression: commonJsExports },
};
