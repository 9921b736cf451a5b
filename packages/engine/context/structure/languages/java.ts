import { childOfType, everythingFrom, field, type Language, qualifiedBinding } from "../language.ts";

export const java: Language = {
  grammar: "java",
  extensions: ["java"],
  modules: "java",
  implicitScope: "folder",
  definitions: {
    class_declaration: "class",
    record_declaration: "class",
    enum_declaration: "class",
    interface_declaration: "type",
    annotation_type_declaration: "type",
    method_declaration: "function",
    constructor_declaration: "function",
    enum_constant: "value",
    field_declaration: (node) =>
      node.childrenForFieldName("declarator").map((item) => ({ kind: "value", name: field(item, "name") })),
    constant_declaration: (node) => [{ kind: "value", name: field(field(node, "declarator"), "name") }],
  },
  imports: {
    import_declaration: (node) => {
      const path = childOfType(node, "scoped_identifier", "identifier")?.text ?? "";
      return [childOfType(node, "asterisk") ? everythingFrom(path) : qualifiedBinding(path, ".")];
    },
    // One package is spread over source roots, such as main and test.
    package_declaration: (node) => [everythingFrom(node.lastNamedChild?.text ?? "")],
  },
  closures: ["lambda_expression"],
  prose: ["line_comment", "block_comment", "string_literal", "character_literal"],
};
