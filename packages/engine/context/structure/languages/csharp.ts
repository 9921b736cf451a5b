import type { Node } from "web-tree-sitter";
import { childOfType, everythingFrom, field, type Language, qualifiedBinding } from "../language.ts";

const ownNamespace = (node: Node) => [everythingFrom(field(node, "name")?.text ?? "")];

export const csharp: Language = {
  grammar: "c-sharp",
  extensions: ["cs"],
  modules: "csharp",
  implicitScope: "repository",
  definitions: {
    class_declaration: "class",
    struct_declaration: "class",
    record_declaration: "class",
    interface_declaration: "type",
    enum_declaration: "type",
    delegate_declaration: "type",
    method_declaration: "function",
    constructor_declaration: "function",
    local_function_statement: "function",
    property_declaration: "value",
    enum_member_declaration: "value",
    field_declaration: (node) =>
      (childOfType(node, "variable_declaration")?.namedChildren ?? [])
        .filter((child) => child.type === "variable_declarator")
        .map((item) => ({ kind: "value", name: field(item, "name") })),
  },
  imports: {
    using_directive: (node) => {
      const path = node.lastNamedChild?.text ?? "";
      const alias = field(node, "name")?.text;
      return [alias ? qualifiedBinding(path, ".", alias) : everythingFrom(path)];
    },
    namespace_declaration: ownNamespace,
    file_scoped_namespace_declaration: ownNamespace,
  },
  closures: ["lambda_expression"],
  prose: [
    "comment",
    "string_literal_content",
    "string_content",
    "verbatim_string_literal",
    "raw_string_literal",
    "character_literal",
  ],
};
