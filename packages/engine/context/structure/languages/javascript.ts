import type { Node } from "web-tree-sitter";
import { type Declared, field, type Language } from "../language.ts";
import { exportedName, javascriptModules } from "./javascript-modules.ts";

const closures = ["arrow_function", "function_expression", "generator_function"];
const isFunction = (node: Node | null | undefined) => closures.includes(node?.type ?? "");

/** `useCallback(() => …)`, `debounce(function …)`: the result is called like the function itself, unlike `list.map`'s. */
function wrapsFunction(value: Node | null | undefined): boolean {
  if (value?.type !== "call_expression" || !isFunction(field(value, "arguments")?.firstNamedChild))
    return false;
  const method = field(field(value, "function"), "property");
  return !method || /^\w*(Callback|[mM]emo|Ref)$/.test(method.text);
}

const kindOf = (value: Node | null | undefined) =>
  isFunction(value) || wrapsFunction(value) ? "function" : "value";

const named = (name: Node | null | undefined, value: Node | null | undefined): Declared[] =>
  name?.type.endsWith("identifier") ? [{ name, kind: kindOf(value) }] : [];

/** What `export default` gives no name is defined as `default`. */
function unnamedExport(node: Node): Declared[] {
  const value = field(node, "value");
  const name = value && !exportedName(value) && node.children.find(({ type }) => type === "default");
  return name ? [{ name, kind: kindOf(value) }] : [];
}

const property = (node: Node) => named(field(node, "name") ?? field(node, "property"), field(node, "value"));
const member = (kind: Declared["kind"], name: Node | null | undefined) => [{ kind, name, owner: "" }];

export const javascript: Language = {
  grammar: "javascript",
  extensions: ["js", "jsx", "mjs", "cjs"],
  modules: "javascript",
  implicitScope: "none",
  definitions: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_signature: "function",
    class_declaration: "class",
    abstract_class_declaration: "class",
    class: "class",
    interface_declaration: "type",
    type_alias_declaration: "type",
    enum_declaration: "type",
    abstract_method_signature: "function",
    method_definition: (node) => member("function", field(node, "name")),
    method_signature: (node) => member("function", field(node, "name")),
    property_signature: (node) =>
      member(
        field(node, "type")?.firstNamedChild?.type === "function_type" ? "function" : "value",
        field(node, "name"),
      ),
    export_statement: unnamedExport,
    variable_declarator: property,
    public_field_definition: property,
    field_definition: property,
    pair: (node) => (isFunction(field(node, "value")) ? member("function", field(node, "key")) : []),
    assignment_expression: (node) => {
      if (!isFunction(field(node, "right"))) return [];
      const target = field(node, "left");
      const owner = field(target, "object")?.text.replace(/\.prototype$/, "");
      const name = field(target, "property");
      if (owner?.endsWith("exports")) return [{ kind: "function", name }];
      return [{ kind: "function", name, owner: owner === "this" ? "" : owner }];
    },
  },
  ...javascriptModules,
  closures,
  prose: ["comment", "string_fragment", "regex_pattern", "jsx_text"],
  constructors: ["constructor"],
};

export const typescript: Language = {
  ...javascript,
  grammar: "typescript",
  extensions: ["ts", "mts", "cts"],
};
export const tsx: Language = { ...javascript, grammar: "tsx", extensions: ["tsx"] };
