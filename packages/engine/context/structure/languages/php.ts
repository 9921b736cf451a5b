import type { Node } from "web-tree-sitter";
import { childOfType, everythingFrom, field, type Language, qualifiedBinding } from "../language.ts";

const includedFile = (node: Node) =>
  node
    .descendantsOfType("string_content")
    .slice(-1)
    .map((path) => everythingFrom(path.text));

export const php: Language = {
  grammar: "php",
  extensions: ["php"],
  modules: "php",
  implicitScope: "repository",
  definitions: {
    class_declaration: "class",
    trait_declaration: "class",
    enum_declaration: "class",
    interface_declaration: "type",
    function_definition: "function",
    method_declaration: "function",
    enum_case: "value",
    const_element: (node) => [{ kind: "value", name: node.firstNamedChild }],
    property_element: (node) => [{ kind: "value", name: field(node, "name")?.firstNamedChild }],
  },
  imports: {
    namespace_use_declaration: (node) => {
      const prefix = childOfType(node, "namespace_name")?.text ?? "";
      return node.descendantsOfType("namespace_use_clause").map((clause) => {
        const path = `${prefix}\\${clause.firstNamedChild?.text}`;
        return qualifiedBinding(path, "\\", field(clause, "alias")?.text);
      });
    },
    require_expression: includedFile,
    require_once_expression: includedFile,
    include_expression: includedFile,
    include_once_expression: includedFile,
  },
  closures: ["anonymous_function", "arrow_function"],
  prose: ["comment", "string_content", "nowdoc_string", "text"],
  constructors: ["__construct"],
};
