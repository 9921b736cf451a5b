import { memoized } from "../../text/memoized.ts";
import { isProse, type Reference, referenceAt, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Definition } from "../structure/structure.ts";

/** What one file's text says about a value. */
export interface Clue {
  /** Its declared or constructed type, and the module or package written before that. */
  type?: string | undefined;
  module?: string | undefined;
  /** The function, field or variable that it comes from. */
  origin?: Reference | undefined;
  /** A string, number, array or other value of the language's own, unless the repository defines `type` too. */
  builtIn?: boolean;
  /** What a collection holds. */
  element?: Clue | undefined;
  /** It is an element of the collection that the other fields describe, as a loop's variable is. */
  each?: boolean;
  /** It was destructured out of the object that the other fields describe, by these keys, outermost first. */
  keys?: string[] | undefined;
}

export type PlacedClue = Clue & { offset: number };

export const SELF = /^(?:\$?this|self|Self|cls|static|super|base|parent)$/;
const BUILT_IN =
  /^(?:(?:Readonly|Weak|Hash|BTree|Array|Linked|I)?(?:Map|Set|List|Array|Dictionary)|Record|Vec|Sequence|Iterable|IEnumerable|String(?:Builder)?|RegExp|Date|URL|URLSearchParams|Headers|Buffer|string|number|boolean|str|int|bool|list|dict|set|tuple|map|error|bytes)$/;
const WRAPPER =
  /^(?:&'\w+ |(?:\w+::)*(?:Promise|Readonly|Partial|Pick|Omit|Optional|Option|Result|Arc|Rc|Box|Task|Awaitable|ClassVar|Final|Lazy(?:Lock)?|Once(?:Lock|Cell)|Mutex|RwLock|(?:shared|unique)_ptr)[<[]|[\s&*?('"]|(?:null|undefined|None) \| |mut |readonly |dyn |impl |typeof )+/;
const QUALIFIED = /^(?:(\w+)(?:\.|::))?(\w+)(\[\])?/;
/** A cast, a Go type assertion, a proxy that stands in for an instance, and a container's look-up. */
const NAMES_ITS_TYPE =
  /^(?:\(?[\w$.]+|new Proxy\(\{\}) as (.*)|^[\w.]+\.\((.*)|^new Proxy<(.*)|^(?:[\w$.>-]+[.>])?(?:get|resolve|inject|make|app|getBean|Get\w*Service)(?:<(\w+)>\(|\((\w+)(?:\.class|::class)?\))/;
const MAX_SIGNATURE_CHARS = 1500;

function typed(text: string, anyCase = false): Clue | undefined {
  const bare = text.replace(WRAPPER, "");
  const goElement = /^(?:map)?\[[\w.]*\](.*)/.exec(bare)?.[1];
  if (goElement !== undefined) return { builtIn: true, element: typed(goElement, anyCase) };
  const [whole = "", module, type = "", isArray] = QUALIFIED.exec(bare) ?? [];
  if (isArray) return { builtIn: true, element: typed(whole.slice(0, -2)) };
  if (!module && BUILT_IN.test(type)) {
    // The last argument: a list's elements, a map's values.
    const element = /^[<[](?:\w+, ?)?(.*)/.exec(bare.slice(whole.length))?.[1];
    return { builtIn: true, type, element: element ? typed(element) : undefined };
  }
  const isType = anyCase ? type !== "" : /^_?[A-Z](?:[^_]*[a-z]|[A-Z\d]{1,3}$)/.test(type);
  return isType ? { type, module } : undefined;
}

/** Where the parentheses that open at `offset` have closed. */
function afterParentheses(text: string, offset: number): number {
  let depth = 0;
  for (let at = offset; at < Math.min(text.length, offset + MAX_SIGNATURE_CHARS); at++) {
    if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at + 1;
  }
  return offset;
}

/** The last name of a chain such as `Store.open(path).orders`, which decides its type. */
function lastOfChain(source: Source, start: number): Reference | undefined {
  const { text } = source;
  let last: Reference | undefined;
  for (let at = start, links = 0; links < 8; links++) {
    const [step, lead = "", name] =
      (links === 0 ? /^([$@#]?)([\w$]+)/ : /^([?!]?\s*(?:\.#?|::\$?|->))([\w$]+)/).exec(
        text.slice(at, at + 120),
      ) ?? [];
    if (!step || !name) break;
    last = referenceAt(source, lead === "$" ? lead + name : name, at + (lead === "$" ? 0 : lead.length));
    at += step.length;
    if (text[at] === "(") at = afterParentheses(text, at);
  }
  return last;
}

/** The expression that starts at an offset. */
export function valueAt(source: Source, offset: number): Clue | undefined {
  const value = source.text.slice(offset, offset + 160).replace(/\n.*/s, "");
  const made = /^make\((.*)|^((?:\[\]|map\[).*)/.exec(value);
  if (made && source.language?.modules === "go") return typed(made[1] ?? made[2] ?? "", true);
  if (/^(?:["'`[\d]|f["']|vec!)/.test(value)) return { builtIn: true };
  const named = NAMES_ITS_TYPE.exec(value)?.slice(1).find(Boolean);
  const claimed = named && typed(named);
  if (claimed) return claimed;
  const [, lead = "", path = "", next] =
    /^(\(?(?:await )?(?:new |&)?)([\w$.:?!>@#-]*[\w$])([(<{]?)/.exec(value) ?? [];
  const [last = "", previous] = path.split(/[.:?!>@#-]+/).reverse();
  if (lead.includes("new ") || next === "{")
    return typed(value.slice(lead.length)) ?? { type: last, module: previous || undefined };
  if (next && BUILT_IN.test(last) && !previous) return { builtIn: true, type: last };
  if (/^(?:null|nil|None|undefined|function|async|)$/.test(last)) return undefined;
  const origin = lastOfChain(source, offset + lead.length);
  const isIndexed =
    origin &&
    /^\[[^\]:]+\](?![.[(])/.test(source.text.slice(origin.offset + origin.name.length).slice(0, 80));
  return isIndexed ? { origin, each: true } : { origin };
}

/** What follows a function's name: its return type, or the expression that is an arrow function's body. */
function resultAfter(source: Source, offset: number): Clue | undefined {
  const { text, language } = source;
  const opening = /^\??(?:(?: =|:) (?:async )?(?:function ?)?)?(?:<[^()\n]*>|\[[^()\n]*\])?(?=\()/.exec(
    text.slice(offset, offset + 160),
  );
  if (!opening) return undefined;
  const end = afterParentheses(text, offset + opening[0].length);
  const after = text.slice(end, end + 160);
  if (language?.modules === "go")
    return /^ [\w*([]/.test(after) ? typed(after.replace(/^ \(\w+ /, ""), true) : undefined;
  const [, annotated, arrow] = /^(?: ?(?::| ->)[ \t]*(.*)|( =>\s+))/.exec(after) ?? [];
  if (arrow) return valueAt(source, end + arrow.length);
  const own = /^\??(?:this|self|static)\b/.test(annotated ?? "");
  return own ? { type: "self" } : typed(annotated ?? "");
}

/** The loop or callback whose variable this is. */
function collectionOf(
  source: Source,
  before: string,
  after: string,
  offset: number,
  end: number,
): Clue | undefined {
  const loop = /\bfor\b[^;\n]*$/.test(before) && /^(?: of | in | := range | : )/.exec(after)?.[0];
  if (loop) return valueAt(source, end + loop.length);
  const callback = /\.(map|forEach|filter|find|some|every|flatMap)\((?:async )?\(?$/.exec(before);
  if (!callback?.[1] || !/^(?:, \w+)?\)? [-=]>/.test(after)) return undefined;
  const { receiver, receiverOffset } = referenceAt(source, callback[1], offset - callback[0].length + 1);
  return receiver ? { origin: referenceAt(source, receiver, receiverOffset) } : undefined;
}

/** `const { store } = useApp()`, `const { app: { store } } = props`, or the parameter `{ store }: Props`. */
function destructuredFrom(source: Source, offset: number, keys: string[]): Clue | undefined {
  const { text } = source;
  if (!/[{,]\s*$/.test(text.slice(Math.max(0, offset - 40), offset))) return undefined;
  const [rest, operator] =
    /^(?:[^{}();]|\{[^{}();]*\})*\}(: | =\s+)?/.exec(text.slice(offset, offset + 800)) ?? [];
  if (!rest) return undefined;
  if (!operator) {
    const [outer, key] = /\b(\w+): \{[^{}]*$/.exec(text.slice(Math.max(0, offset - 800), offset)) ?? [];
    return outer && key ? destructuredFrom(source, offset - outer.length, [key, ...keys]) : undefined;
  }
  const at = offset + rest.length;
  const object = operator === ": " ? typed(text.slice(at, at + 80)) : valueAt(source, at);
  return object && { ...object, keys };
}

function clueAt(source: Source, name: string, offset: number): Clue | undefined {
  const { text, language } = source;
  const end = offset + name.length;
  const [before, after] = [text.slice(Math.max(0, offset - 80), offset), text.slice(end, end + 160)];
  const collection = collectionOf(source, before, after, offset, end);
  if (collection) return { ...collection, each: true };
  const object =
    language?.modules === "javascript" && /^[,\s]/.test(after) && destructuredFrom(source, offset, [name]);
  if (object) return object;
  if (name === "default" && before.endsWith("export ")) return valueAt(source, end + 1);

  const result = resultAfter(source, end);
  if (result) return result;
  const annotated = /^[?!]?:(?![:=])[ \t]*(.*)/.exec(after)?.[1];
  if (annotated) return typed(annotated);
  if (language?.modules === "go" && /^ +[\w*[]/.test(after)) return typed(after, true);
  const declared = /\b([A-Z]\w*(?:<[^()\n]*>)?(?:\[\])?)[?*&]? [*&]?$/.exec(before)?.[1];
  if (declared) return typed(declared);
  const operator = /^(?:, \w+)? (?::|\?\?|\|\|)?=\s+/.exec(after)?.[0];
  // Only the first of several results has the type that a function is known by.
  return operator && !before.endsWith(", ") ? valueAt(source, end + operator.length) : undefined;
}

const cluesIn = memoized(
  (source: Source) =>
    memoized((name: string): PlacedClue[] =>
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
export function clueAbout(source: Source, name: string, offset: number): PlacedClue | undefined {
  const clues = cluesIn(source)(name);
  const clue = clues.findLast((item) => item.offset < offset) ?? clues[0];
  // `this.config = config` says no more than the declaration of either.
  const isCopy = clue?.origin?.name.replace(/^[_$]/, "") === name.replace(/^[_$]/, "");
  return isCopy && !clue?.origin?.receiver ? (clues.find((item) => item.type || item.builtIn) ?? clue) : clue;
}

/** What a function declares as its result or, failing that, the last thing that it returns. */
export function clueAboutResult(
  source: Source,
  { name, nameOffset, endLine }: Definition,
): PlacedClue | undefined {
  const declared = clueAt(source, name, nameOffset);
  if (declared) return { ...declared, offset: nameOffset };
  const body = source.text.slice(nameOffset, source.lineOffsets[endLine]);
  return [...body.matchAll(/\breturn /g)]
    .slice(-3)
    .flatMap(({ 0: keyword, index }) => {
      const offset = nameOffset + index + keyword.length;
      const clue = valueAt(source, offset);
      return clue ? [{ ...clue, offset }] : [];
    })
    .at(-1);
}
