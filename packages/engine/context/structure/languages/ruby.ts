import type { Node } from "web-tree-sitter";
import { type Declared, everythingFrom, field, type Language, unquoted } from "../language.ts";

const constant = (node: Node | null | undefined) => field(node, "name") ?? node;

function classOrModule(node: Node): Declared[] {
  const parent = constant(field(node, "superclass")?.firstNamedChild)?.text;
  const mixins = [...(field(node, "body")?.text ?? "").matchAll(/^ *(?:include|prepend) (?:\w+::)*(\w+)/gm)];
  const supertypes = [parent, ...mixins.map((match) => match[1])].filter((name) => name !== undefined);
  return [{ kind: "class", name: constant(field(node, "name")), supertypes }];
}

export const ruby: Language = {
  grammar: "ruby",
  extensions: ["rb", "rake"],
  modules: "ruby",
  implicitScope: "repository",
  definitions: {
    class: classOrModule,
    module: classOrModule,
    method: "function",
    singleton_method: "function",
    assignment: (node) => {
      const name = field(node, "left");
      return name?.type === "constant" ? [{ kind: "value", name }] : [];
    },
  },
  imports: {
    call: (node) => {
      const method = field(node, "method")?.text;
      if (method !== "require" && method !== "require_relative") return [];
      const path = unquoted(field(node, "arguments")?.firstNamedChild);
      return [everythingFrom(`${method === "require" ? "" : "./"}${path.replace(/\.rb$/, "")}.rb`)];
    },
  },
  closures: [],
  prose: ["comment", "string_content", "heredoc_content"],
  bareCalls: true,
  constructors: ["initialize"],
};
