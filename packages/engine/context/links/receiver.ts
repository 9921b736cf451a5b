import { memoized } from "../../text/memoized.ts";
import { isProse, type Reference, referenceAt, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";

/** What one file's text says about a variable. */
export interface Clue {
  offset: number;
  /** Its declared or constructed type, and the module or package written before that. */
  type?: string | undefined;
  module?: string | undefined;
  /** The function, field or variable that its value comes from. */
  origin?: Reference | undefined;
  /** A string, number, array or other value of the language's own. */
  builtIn?: boolean;
}

const BUILT_IN =
  /^(?:(?:Readonly|Weak|Hash|BTree|Array|Linked|I)?(?:Map|Set|List|Array|Dictionary)|Record|Vec|String(?:Builder)?|RegExp|Date|URL|URLSearchParams|Headers|Buffer|string|number|boolean|str|int|bool|list|dict|set|tuple|map|error|bytes)$/;
const WRAPPER =
  /^(?:(?:Promise|Readonly|Partial|Pick|Omit|Optional|Option|Result|Arc|Rc|Box|Task|Awaitable)[<[]|[\s&*'"]|(?:null|undefined|None) \| |mut |readonly |dyn |impl )+/;
const QUALIFIED = /^(?:(\w+)(?:\.|::))?(\w+)(\[\])?/;

function typed(text: string): Omit<Clue, "offset"> | undefined {
  const bare = text.replace(WRAPPER, "");
  const [, module, type = "", isArray] = QUALIFIED.exec(bare) ?? [];
  if (isArray || bare.startsWith("[]") || (!module && BUILT_IN.test(type))) return { builtIn: true };
  return /^[A-Z][^_]*[a-z]/.test(type) ? { type, module } : undefined;
}

function assigned(source: Source, value: string, at: number): Omit<Clue, "offset"> | undefined {
  if (/^(?:["'`[\d]|f["']|make\((?:map|chan|\[)|vec!)/.test(value)) return { builtIn: true };
  const [, lead = "", path = "", next] =
    /^((?:await )?(?:new |&)?)([\w$.:?!>-]*[\w$])([(<{]?)/.exec(value) ?? [];
  const [last = "", previous] = path.split(/[.:?!>-]+/).reverse();
  if (/new |&/.test(lead) || next === "{") return typed(path) ?? { type: last, module: previous };
  if (next && last === "new" && previous) return typed(previous);
  if (next && BUILT_IN.test(last) && !previous) return { builtIn: true };
  if (/^(?:null|nil|None|undefined|)$/.test(last)) return undefined;
  return { origin: referenceAt(source, last, at + lead.length + path.length - last.length) };
}

function clueAt(source: Source, name: string, offset: number): Omit<Clue, "offset"> | undefined {
  const { text, language } = source;
  const after = text.slice(offset + name.length, offset + name.length + 160);
  const annotated = /^(?:[?!]?:(?![:=])|\([^()]*\)\s*(?::|->))[ \t]*(.*)/.exec(after)?.[1];
  if (annotated) return typed(annotated);
  const [, operator = "", value] = /^((?:, \w+)? :?=\s+)(.*)/.exec(after) ?? [];
  if (language?.modules === "go") {
    const [, module, type] = /^(?:\([^()]*\))? +\(?\*?(?:(\w+)\.)?(\w+)/.exec(after) ?? [];
    if (type) return BUILT_IN.test(type) ? { builtIn: true } : { type, module };
  }
  const before = text.slice(Math.max(0, offset - 80), offset);
  const declared = /\b([A-Z]\w*)(?:<[^()\n]*>)?(\[\])?\?? [*&]?$/.exec(before);
  if (declared) return typed(`${declared[1]}${declared[2] ?? ""}`);
  // Only the first of several results has the type that a function is known by.
  return value && !before.endsWith(", ")
    ? assigned(source, value, offset + name.length + operator.length)
    : undefined;
}

const cluesIn = memoized(
  (source: Source) =>
    memoized((name: string): Clue[] =>
      wordOffsets(source.text, name).flatMap((offset) => {
        const clue =
          source.text[offset + name.length] !== "." &&
          !isProse(source, offset) &&
          clueAt(source, name, offset);
        return clue ? [{ ...clue, offset }] : [];
      }),
    ),
  new WeakMap(),
);

/** The declaration or assignment of a variable that is closest above an offset, or else the first below. */
export function clueAbout(source: Source, name: string, offset: number): Clue | undefined {
  const clues = cluesIn(source)(name);
  const clue = clues.findLast((item) => item.offset < offset) ?? clues[0];
  // `this.config = config` says no more than the declaration of either.
  const isCopy = clue?.origin?.name.replace(/^[_$]/, "") === name.replace(/^[_$]/, "");
  return isCopy && !clue?.origin?.receiver ? (clues.find((item) => item.type || item.builtIn) ?? clue) : clue;
}
