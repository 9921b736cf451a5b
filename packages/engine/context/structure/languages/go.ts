import type { Node } from "web-tree-sitter";
import { type Declared, field, type Language, unquoted } from "../language.ts";

const typeName = (node: Node | null | undefined) => node?.descendantsOfType("type_identifier")[0]?.text;

const values = (node: Node): Declared[] =>
  node
    .childrenForFieldName("name")
    .flatMap((name) => (name.isNamed && name.text !== "_" ? [{ kind: "value", name }] : []));

function typeSpec(node: Node): Declared[] {
  const type = field(node, "type");
  const isStruct = type?.type === "struct_type";
  const members = (isStruct ? type.firstNamedChild : type)?.namedChildren ?? [];
  const supertypes = members.flatMap((member) => (field(member, "name") ? [] : (typeName(member) ?? [])));
  return [{ kind: isStruct ? "class" : "type", name: field(node, "name"), supertypes }];
}

/** `example.com/go-redis/v9` and `gopkg.in/redis.v9` both declare the package `redis`. */
const packageName = (path: string) => /\w*$/.exec(path.replace(/[/.]v\d+$|[-.]go$/, ""))?.[0] ?? "";

export const go: Language = {
  grammar: "go",
  extensions: ["go"],
  modules: "go",
  implicitScope: "folder",
  definitions: {
    function_declaration: "function",
    method_declaration: (node) => [
      { kind: "function", name: field(node, "name"), owner: typeName(field(node, "receiver")) },
    ],
    method_elem: "function",
    type_spec: typeSpec,
    type_alias: "type",
    field_declaration: values,
    const_spec: values,
    var_spec: values,
  },
  imports: {
    import_spec: (node) => {
      const from = unquoted(field(node, "path"));
      const alias = field(node, "name")?.text;
      return [{ from, name: "*", local: alias === "." ? "*" : (alias ?? packageName(from)) }];
    },
  },
  closures: ["func_literal"],
  prose: ["comment", "interpreted_string_literal_content", "raw_string_literal_content"],
};
