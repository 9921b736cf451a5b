import type { Node } from "web-tree-sitter";
import { childOfType, type Declared, everythingFrom, field, type Language } from "../language.ts";

function decorated(kind: Declared["kind"]) {
  return (node: Node): Declared[] => {
    const parent = node.parent;
    return [
      { kind, name: field(node, "name"), span: parent?.type === "decorated_definition" ? parent : node },
    ];
  };
}

function importedNames(node: Node) {
  return node.childrenForFieldName("name").map((item) => {
    const name = (field(item, "name") ?? item).text;
    return { name, local: field(item, "alias")?.text ?? name };
  });
}

export const python: Language = {
  grammar: "python",
  extensions: ["py", "pyi"],
  modules: "python",
  implicitScope: "none",
  definitions: {
    function_definition: decorated("function"),
    class_definition: decorated("class"),
    type_alias_statement: (node) => [{ kind: "type", name: field(node, "left") }],
    assignment: (node) => {
      const target = field(node, "left");
      if (target?.type === "identifier") return [{ kind: "value", name: target }];
      if (!target?.type.endsWith("pattern_list") && target?.type !== "tuple_pattern") return [];
      return target.descendantsOfType("identifier").map((name) => ({ kind: "value", name }));
    },
  },
  imports: {
    import_statement: (node) =>
      importedNames(node).map(({ name, local }) => ({ from: name, name: "*", local, reexport: true })),
    import_from_statement: (node) => {
      const from = field(node, "module_name")?.text ?? "";
      const names = childOfType(node, "wildcard_import") ? [everythingFrom(from)] : importedNames(node);
      return names.map((name) => ({ from, ...name, reexport: true }));
    },
  },
  closures: [],
  prose: ["comment", "string_content"],
  indented: true,
  constructors: ["__init__", "__new__", "__post_init__"],
};
