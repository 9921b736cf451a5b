import type { Node } from "web-tree-sitter";

interface Statement {
  offset: number;
  indent: string;
  /** Without comments, and with every string emptied. */
  code: string;
}

const TOKEN =
  /#.*|("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2|\\\n|[^\s"'#\\()[\]{}]+|[^ \t\f]/g;

/** Python 2 and other slips that the grammar takes: `012`, `print x`, `a <> b`, `import a,`, a bare `a as b`. */
const OUTDATED =
  /(?<![\w.]|[eE][+-])0+[1-9]\d*(?![\w.])|^(print|exec) [\w"]|<>|^(import|from) .*, $|^(?!(import|from|with|async|except|case)\b).* as /;

/** The clauses that each clause may follow. */
const FOLLOWS: Record<string, string[]> = {
  elif: ["if", "elif"],
  else: ["if", "elif", "for", "while", "except"],
  except: ["try", "except"],
  finally: ["try", "except", "else"],
};

/** Python's logical lines: a line break inside brackets or a string, or after a backslash, ends none. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let open: Statement | undefined;
  let depth = 0;
  for (const { 0: token, 1: long, 2: short, index } of text.matchAll(TOKEN)) {
    if (token === "\n" && depth <= 0) open = undefined;
    if (/^(#|\\?\n)/.test(token)) continue;
    if (!open) {
      open = { offset: index, indent: text.slice(text.lastIndexOf("\n", index) + 1, index), code: "" };
      statements.push(open);
    }
    open.code += long || short ? '"" ' : `${token} `;
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
  }
  return statements;
}

function startsStatement(root: Node, offset: number): boolean {
  for (
    let node = root.descendantForIndex(offset, offset + 1);
    node?.startIndex === offset;
    node = node.parent
  ) {
    if (
      node.type.endsWith("_clause") ||
      /^(module|block|decorated_definition)$/.test(node.parent?.type ?? "")
    )
      return true;
  }
  return false;
}

/**
 * The offsets of what Python refuses and tree-sitter lets pass: a wrong indent, an empty block, a clause
 * without its partner, and a statement that runs on into the next line.
 */
export function pythonLayoutErrors(root: Node, text: string): number[] {
  const errors: number[] = [];
  const blocks = [{ indent: "", keyword: "" }];
  let opensBlock = false;
  const endOfFile = { offset: text.length, indent: "", code: "" };
  for (const { offset, indent, code } of [...statementsOf(text), endOfFile]) {
    const keyword = /^(?:async )?(\w*)/.exec(code)?.[1] ?? "";
    const outer = blocks.at(-1)?.indent ?? "";
    const deeper = indent.length > outer.length && indent.startsWith(outer);
    let faulty =
      deeper !== opensBlock || OUTDATED.test(code) || (code !== "" && !startsStatement(root, offset));
    if (deeper) blocks.push({ indent, keyword: "" });
    while ((blocks.at(-1)?.indent.length ?? 0) > indent.length)
      faulty = blocks.pop()?.keyword === "try" || faulty;
    const block = blocks.at(-1) ?? { indent, keyword };
    const partners = Object.hasOwn(FOLLOWS, keyword) ? FOLLOWS[keyword] : undefined;
    faulty ||= partners ? !partners.includes(block.keyword) : block.keyword === "try";
    if (faulty || block.indent !== indent) errors.push(offset);
    block.keyword = keyword;
    opensBlock = code.endsWith(": ");
  }
  return errors;
}
