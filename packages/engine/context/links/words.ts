/** `getHTTPClient`, `get_http_client` and `GET-HTTP-CLIENT` all give get, http, client. */
export function partsOfName(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());
}

const STANDARD_METHOD =
  /^(?:to(?:String|JSON|Lower|Upper|Array|List|Owned|Vec|Fixed|ISO|Locale).*|(?:starts|ends)With|(?:last|find)?Index(?:Of)?|forEach|flatMap|valueOf|hashCode|is(?:Empty|Array|None|Some|Ok|Err)|as(?:Ref|Str)|(?:add|remove)(?:Event)?Listener|(?:read|write)File(?:Sync)?|get(?:Time|Value|Key|Name|Message|Type)|write(?:String|Header|Line)|modelDump|unwrapOr.*)$/i;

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
