import type { LineRange } from "../../text/lines.ts";

/** `type` has no code of its own (an interface, an alias). `extension` adds methods to a type declared elsewhere. */
export type DefinitionKind = "function" | "class" | "type" | "extension" | "value";

export interface Definition extends LineRange {
  name: string;
  kind: DefinitionKind;
  /** A `member` is reached through a receiver; a `local` cannot be reached from outside its function. */
  scope: "top" | "member" | "local";
  /** The type that a member belongs to, or else the definition around this one. */
  owner: string | undefined;
  /** What a type extends, implements or embeds. */
  supertypes: string[];
  /** Later than `startLine` when decorators come first. */
  nameLine: number;
  nameOffset: number;
}

/** One name that a file takes from a module. */
export interface Import {
  /** The module as written: `./a.js`, `..models`, `crate::a`, `example.com/m/a`. */
  from: string;
  /** The name in that module, or `*` for the whole module. */
  name: string;
  /** The name in this file, or `*` when all of the module's names come into scope. Empty for no name. */
  local: string;
  /** Other files can import `local` from this one. */
  reexport: boolean;
  /** Of the whole statement. */
  line: number;
  endLine: number;
}

export interface Export {
  name: string;
  /** Differs from `name` in `export { a as b }` and `export default a`. */
  local: string;
}

export interface Structure {
  definitions: Definition[];
  imports: Import[];
  /** The file's own, without re-exports. The name `*` stands for exports that only running it would show. */
  exports: Export[];
  /** Sorted start and end offsets, in turn, of all that is not code: comments and the text of strings. */
  prose: number[];
  /** `none`: no grammar, or past the parser's bounds. `partial`: there are syntax errors, so absence proves nothing. */
  parsed: "whole" | "partial" | "none";
}
