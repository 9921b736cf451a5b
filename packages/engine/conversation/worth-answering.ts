const COURTESY = new Set(
  `thanks thank thx ty cheers you your re a lot much very many so for the this that it is was s i ll we will ve have
  has been be now in by and too all ok okay k sure yes yep yeah right true indeed agreed agree ack acknowledged noted
  understood got makes sense good great nice catch point find spot fair enough fix fixed fixing done do addressed
  resolved updated changed pushed applied commit latest next lgtm sgtm oops ah oh riffle help tip`.split(
    /\s+/,
  ),
);

const isCommit = (word: string) => /^([0-9a-f]{7,64}|\d+)$/.test(word);

/**
 * Spares the model what plainly neither asks nor objects. The model sorts out the rest, in any language, and
 * may stay silent too.
 */
export function isWorthAnswering(body: string): boolean {
  const said = body
    .replace(/^\s{0,3}>.*$/gm, "")
    .replace(/:[\w+-]+:/g, "")
    .trim()
    .toLowerCase();
  if (/^@(?!riffle)\w/.test(said)) return false;
  const words = said.match(/[\p{L}\p{N}]+/gu) ?? [];
  return said.includes("?") || words.some((word) => !COURTESY.has(word) && !isCommit(word));
}
