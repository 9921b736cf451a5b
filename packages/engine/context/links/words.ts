/** `getHTTPClient`, `get_http_client` and `GET-HTTP-CLIENT` all give get, http, client. */
export function partsOfName(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());
}

const STANDARD_METHOD =
  /^(?:to(?:String|JSON|Lower|Upper|Array|List|Owned|Vec|Fixed|ISO|Locale).*|(?:starts|ends)With|(?:last|find)?Index(?:Of)?|forEach|flatMap|valueOf|hashCode|is(?:Empty|Array|None|Some|Ok|Err)|as(?:Ref|Str)|(?:add|remove)(?:Event)?Listener|(?:read|write)File(?:Sync)?|get(?:Time|Value|Key|Name|Message|Type)|write(?:String|Header|Line)|modelDump|unwrapOr.*)$/i;

const STANDARD_WORD = new Set(
  `abort add all any append apply assign at bind call cancel catch clear clone close collect concat contains copy count
  create debug decode delete destroy dispose done each emit encode end entries equals error every exec execute exists
  expect extend fill filter finally find first flat flush focus format from get has includes index info insert into items
  iter join json keys last len length list load lock log lower map match max min name new next now of off on once open
  parse pop print push put read reduce reject remove replace reset resolve reverse run search send set shift size slice
  some sort splice split start stop string strip substring test text then trim unlock unshift unwrap update upper value
  values wait warn write`.split(/\s+/),
);

/** Whether the built-in types of some language have a method of this name. */
export const isStandard = (name: string) =>
  STANDARD_WORD.has(name.toLowerCase()) || STANDARD_METHOD.test(name.replaceAll("_", ""));

/** Whether a method of this name is unlikely to be a standard library's or an unrelated type's. */
export const isDistinctive = (name: string) =>
  partsOfName(name).length > 1 && !STANDARD_METHOD.test(name.replaceAll("_", ""));

const FILLER = new Set([
  "get",
  "use",
  "new",
  "create",
  "load",
  "make",
  "impl",
  "base",
  "default",
  "my",
  "the",
]);
const meaningful = (name: string) => partsOfName(name).filter((word) => !FILLER.has(word));

/** From 0 to 1: how much a variable's name suggests a type, as `req` does `HttpRequest`. */
export function resemblance(variable: string, type: string): number {
  const [words, typeWords] = [meaningful(variable), meaningful(type)];
  const alike = (a: string, b: string) => a === b || (a.length > 2 && b.startsWith(a));
  const shared = words.filter((word) => typeWords.some((other) => alike(word, other))).length;
  if (shared === 0) return 0;
  const sameHead = alike(words.at(-1) ?? "", typeWords.at(-1) ?? "");
  return (sameHead ? 0.6 : 0.2) + (0.4 * shared) / Math.max(words.length, typeWords.length);
}
