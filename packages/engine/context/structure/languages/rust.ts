import type { Node } from "web-tree-sitter";
import {
  type Binding,
  childOfType,
  everythingFrom,
  field,
  type Language,
  qualifiedBinding,
} from "../language.ts";

const typeName = (node: Node | null | undefined) => node?.descendantsOfType("type_identifier")[0];

function useTree(node: Node | null | undefined, prefix: string): Binding[] {
  if (!node || node.type.endsWith("comment")) return [];
  const within = (path: Node | null | undefined) =>
    [prefix, prefix && path?.type === "self" ? "" : path?.text].filter(Boolean).join("::");
  if (node.type === "use_list") return node.namedChildren.flatMap((item) => useTree(item, prefix));
  if (node.type === "scoped_use_list") return useTree(field(node, "list"), within(field(node, "path")));
  if (node.type === "use_wildcard") return [everythingFrom(within(node.firstNamedChild))];
  if (node.type !== "use_as_clause") return [qualifiedBinding(within(node), "::")];
  return [qualifiedBinding(within(field(node, "path")), "::", field(node, "alias")?.text)];
}

export const rust: Language = {
  grammar: "rust",
  extensions: ["rs"],
  modules: "rust",
  implicitScope: "none",
  definitions: {
    function_item: "function",
    function_signature_item: "function",
    macro_definition: "function",
    struct_item: "class",
    union_item: "class",
    enum_item: "class",
    trait_item: "type",
    type_item: "type",
    const_item: "value",
    static_item: "value",
    field_declaration: "value",
    enum_variant: "value",
    impl_item: (node) => {
      const trait = typeName(field(node, "trait"))?.text;
      return [{ kind: "extension", name: typeName(field(node, "type")), supertypes: trait ? [trait] : [] }];
    },
  },
  imports: {
    use_declaration: (node) => {
      const reexport = childOfType(node, "visibility_modifier") !== undefined;
      return useTree(field(node, "argument"), "").map((binding) => ({ ...binding, reexport }));
    },
    mod_item: (node) => {
      const local = field(node, "name")?.text ?? "";
      return field(node, "body") ? [] : [{ from: `self::${local}`, name: "*", local, reexport: true }];
    },
  },
  closures: ["closure_expression"],
  prose: ["line_comment", "block_comment", "string_content", "char_literal"],
};
