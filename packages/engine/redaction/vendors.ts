import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { matchAt, type SecretMatch } from "./category.ts";
import type { Token } from "./high-entropy.ts";
import { readsAsWords } from "./randomness.ts";

/**
 * secretlint's rules that read whole files or addresses, which other detectors here do. `filter-comments` would let
 * the scanned text turn masking off.
 */
const NOT_FOR_TOKENS = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;

interface TokenRule {
  create(
    context: { createTranslator(): () => string; report(found: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; filePath: string }): void };
}

let reported: [start: number, end: number][] = [];
// The rules are called directly, since secretlint's own runner is asynchronous and masking is not.
const context = {
  createTranslator: () => () => "",
  report: ({ range }: { range: [number, number] }) => void reported.push(range),
};
const scanners = rules
  .filter(({ meta }) => !NOT_FOR_TOKENS.test(meta.id))
  .map((rule) => (rule as unknown as TokenRule).create(context, {}));

/** Vendors that the rule set lacks, and the common habit of putting the word for a secret into the prefix. */
const MORE_FORMATS = new RegExp(
  `(?<![A-Za-z\\d])(?:${[
    /do[opr]_v1_|rubygems_|pul-|PMAK-|xkeysib-|sntry[su]_|pscale_[a-z]+_|dp\.(?:pt|st|sa|ct)\.|pplx-|xai-|r8_|nvapi-|tvly-/,
    /whsec_|sbp_|sb_secret_|sq0(?:atp|csp)-|pypi-AgE|ATATT3|ATBB|AKCp|HRKU-|NRAK-|sgp_|pnu_|rdme_|cf(?:k|ut|at)_|tskey-|fo1_|fm2_/,
    /ya29\.|dt0c01\.|hv[sbr]\.|AGE-SECRET-KEY-1|GR1348941|nfp_|bkua_|CCIPAT_|shippo_|EZAK|sha256~|pat-(?:na|eu)1-/,
    /(?:[a-z]{2,12}[_-])?(?:sk|rk|live|test|prod|pat|secret|token|key|api)[_-](?=[A-Za-z\d]{24})/,
  ]
    .map(({ source }) => source)
    .join(
      "|",
    )})[\\w.+=-]{20}[\\w.+=-]*(?<!\\.)|\\b(?:SK[\\da-f]{32}|[\\da-f]{32}-us\\d\\d?|pat\\w{14}\\.[\\da-f]{64}|[\\w~.]{3}\\dQ~[\\w~.-]{31,34})(?![\\w-])|(?<!\\d)\\d{8,10}:AA[\\w-]{33}`,
  "g",
);

const MAY_BE_KEY = /\d|[_-][A-Za-z]{20}/;
const JOINED = /[\w+/=.~:-]/;
const MAX_JOINED = 200;

/** Tokens in a vendor's own format. Only the text around long tokens is searched, which is little of any code. */
export function* vendorTokens(text: string, tokens: Token[]): Iterable<SecretMatch> {
  const pieces: { at: number; start: number }[] = [];
  let [content, taken] = ["", 0];
  for (const { token, start: tokenStart } of tokens) {
    let [start, end] = [Math.max(tokenStart, taken), tokenStart + token.length];
    if (end <= taken || !MAY_BE_KEY.test(token)) continue;
    while (start > Math.max(taken, tokenStart - MAX_JOINED) && JOINED.test(text.charAt(start - 1))) start--;
    while (JOINED.test(text.charAt(end))) end++;
    // The `n` of an escaped line break is no part of the token after it.
    if (text[start - 1] === "\\") start++;
    pieces.push({ at: content.length, start });
    content += `${text.slice(start, end)}\n`;
    taken = end;
  }
  if (content === "") return;
  reported = [];
  for (const scanner of scanners) scanner.file({ content, filePath: "" });
  for (const { 0: token, index } of content.matchAll(MORE_FORMATS)) {
    if (!readsAsWords(token.slice(-24))) reported.push([index, index + token.length]);
  }
  let piece = 0;
  for (const [from, to] of reported.sort((a, b) => a[0] - b[0])) {
    while ((pieces[piece + 1]?.at ?? Infinity) <= from) piece++;
    const { at = 0, start = 0 } = pieces[piece] ?? {};
    yield matchAt("vendorToken", content.slice(from, to), start + from - at);
  }
}
