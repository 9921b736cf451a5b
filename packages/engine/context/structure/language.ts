import type { Node } from "web-tree-sitter";
import type { DefinitionKind, Export, Import } from "./structure.ts";

export interface Declared {
  kind: DefinitionKind;
  name: Node | null | undefined;
  /** The whole definition, when that is more than the matched node. */
  span?: Node | null | undefined;
  /** Makes this a member even where no class encloses it. Empty when its type has no name. */
  owner?: string | undefined;
  supertypes?: string[] | undefined;
}

export type Binding = Pick<Import, "from" | "name" | "local"> & { reexport?: boolean };

/** All that is particular to one language. Keys and list items are the grammar's node types. */
export interface Language {
  /** Loaded from `grammars/tree-sitter-<grammar>.wasm`. */
  grammar: string;
  extensions: string[];
  /** Which resolver in `imports/` finds its modules. Files refer only to files with the same one. */
  modules: "javascript" | "python" | "go" | "rust" | "java" | "csharp" | "php" | "c" | "ruby";
  /** Where a name that is neither imported nor defined in the file may come from. */
  implicitScope: "none" | "folder" | "repository";
  /** A bare kind takes its name from the node's `name` field. */
  definitions: Record<string, DefinitionKind | ((node: Node) => Declared[])>;
  imports: Record<string, (node: Node) => Binding[]>;
  /** Without this, every top-level definition is exported. */
  exports?: Record<string, (node: Node) => Export[]>;
  /** Functions with no name: what they declare is local. */
  closures: string[];
  /** Comments and the text of strings. */
  prose: string[];
  /** Methods that run when their class is called. */
  constructors?: string[];
  /** `a.b` is a call even with no parentheses. */
  bareCalls?: boolean;
  /** Indentation ends a function, not a brace. */
  indented?: boolean;
  /** Blanks what the grammar should not see, keeping every offset. */
  embedded?: (text: string) => string;
}

export const field = (node: Node | null | undefined, name: string) => node?.childForFieldName(name);

export const childOfType = (node: Node | null | undefined, ...types: string[]) =>
  node?.namedChildren.find((child) => types.includes(child.type));

export const unquoted = (node: Node | null | undefined) => node?.text.slice(1, -1) ?? "";

/** `a.b.C` as the name `C` from the module `a.b`. */
export function qualifiedBinding(path: string, separator: string, alias?: string): Binding {
  const parts = path.split(separator).filter(Boolean);
  const name = parts.pop() ?? "";
  return { from: parts.join(separator), name, local: alias ?? name };
}

export const everythingFrom = (from: string): Binding => ({ from, name: "*", local: "*" });
