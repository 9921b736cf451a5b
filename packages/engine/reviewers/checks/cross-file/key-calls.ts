import { fileType } from "../../../change/file-type.ts";
import { isProse, lineAt } from "../../../context/structure/references.ts";
import type { Source } from "../../../context/structure/source.ts";

export interface KeyCall {
  /** Without its i18next namespace. */
  key: string;
  line: number;
  /** The call carries its own text, so it needs no catalog. */
  hasFallback: boolean;
}

/** The identifiers that `TRANSLATE` can start with. */
export const TRANSLATE_NAMES = [
  "t",
  "$t",
  "tc",
  "$tc",
  "translate",
  "instant",
  "getMessage",
  "formatMessage",
  "FormattedMessage",
  "i18nKey",
];

/** Everything of a translating call that comes before its key. */
export const TRANSLATE = String.raw`(?<![\w$])(?:(?:\$?tc?|translate(?:\.instant)?|getMessage)\(\s*|formatMessage\(\s*\{\s*id:\s*|(?:<FormattedMessage\s+id|i18nKey)=\{?)`;

const LITERAL_CALL = new RegExp(
  String.raw`${TRANSLATE}(["'\x60])(?:[\w-]+:)?([A-Za-z][\w-]*(?:\.[\w-]+)*)\1(?=\s*[,)}/>]|\s+\w+=)`,
  "g",
);
const FALLBACK = /^\s*,\s*["'`]|^[^)]{0,300}?\b(?:default(?:s|Value|Message)?|fallback|_)\s*[:=]/;

export const mayTranslate = (path: string) => fileType(path) === "source";

export const hasKeyCall = (text: string) => text.search(LITERAL_CALL) >= 0;

/** Calls whose key is one literal, such as `t("cart.title")`, outside comments and strings. */
export function keyCalls(source: Source): KeyCall[] {
  return [...source.text.matchAll(LITERAL_CALL)]
    .filter(({ index }) => !isProse(source, index) && !isInMarkupComment(source.text, index))
    .map((match) => {
      const end = match.index + match[0].length;
      return {
        key: match[2] ?? "",
        line: lineAt(source, end - 1),
        hasFallback: FALLBACK.test(source.text.slice(end, end + 350)),
      };
    });
}

const isInMarkupComment = (text: string, at: number) =>
  text.lastIndexOf("<!--", at) > text.lastIndexOf("-->", at);
