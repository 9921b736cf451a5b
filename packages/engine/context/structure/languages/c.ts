import type { Node } from "web-tree-sitter";
import { type Declared, everythingFrom, field, type Language, unquoted } from "../language.ts";

/** A declarator wraps its name in pointers, parameters and qualifiers, inside out. */
function declared(declarator: Node, otherwise: Declared["kind"]): Declared {
  const result: Declared = { kind: otherwise, name: undefined };
  let node: Node | null | undefined = declarator;
  while (node) {
    if (node.type === "function_declarator" && otherwise !== "type") result.kind = "function";
    if (node.type === "qualified_identifier")
      result.owner = /^\w+/.exec(field(node, "scope")?.text ?? "")?.[0];
    result.name = node;
    const wraps: boolean = node.type.endsWith("declarator");
    node = field(node, "declarator") ?? (wraps ? node.lastNamedChild : field(node, "name"));
  }
  return result;
}

const declarators = (kind: Declared["kind"]) => (node: Node) =>
  node.childrenForFieldName("declarator").map((declarator) => declared(declarator, kind));

const withBody = (kind: Declared["kind"]) => (node: Node) =>
  field(node, "body") ? [{ kind, name: field(node, "name") }] : [];

export const c: Language = {
  grammar: "c",
  extensions: ["c"],
  modules: "c",
  implicitScope: "repository",
  definitions: {
    function_definition: declarators("function"),
    declaration: declarators("value"),
    field_declaration: declarators("value"),
    type_definition: declarators("type"),
    alias_declaration: "type",
    struct_specifier: withBody("class"),
    union_specifier: withBody("class"),
    class_specifier: withBody("class"),
    enum_specifier: withBody("type"),
    enumerator: "value",
    preproc_def: "value",
    preproc_function_def: "function",
  },
  imports: { preproc_include: (node) => [everythingFrom(unquoted(field(node, "path")))] },
  closures: ["lambda_expression"],
  prose: ["comment", "string_content", "raw_string_content", "char_literal", "system_lib_string"],
};

/** A `.h` file may hold either language, and the C++ grammar reads both. */
export const cpp: Language = {
  ...c,
  grammar: "cpp",
  extensions: ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
};
