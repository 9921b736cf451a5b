import type { SecretMatch } from "./category.ts";

const HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const FOOTER = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/y;

/** One line of a key, ended by a real or an escaped line break. */
const PIECE = /(?:[^\n\\]|\\(?!n)){1,20000}|\\n/g;
/** Line numbers, diff signs, quotes and comment marks in front of it. */
const MARGIN = /^(?:[\s|:+-]{0,20}\d{1,7}(?=[\s|:+-]|$)){0,2}[^A-Za-z0-9]*/;
const BODY = /^[A-Za-z0-9+/=]+(?: [A-Za-z0-9+/=]{2,})*/;
const ARMOR_FIELD = /^(?:Proc-Type|DEK-Info|Version|Comment):/;

/** Only Base64 is taken, so that a header cannot be used to hide the code after it from review. */
function bodySpans(block: string, offset: number): { spans: SecretMatch["spans"]; unbroken: boolean } {
  const spans: SecretMatch["spans"] = [];
  for (const piece of block.matchAll(PIECE)) {
    const margin = MARGIN.exec(piece[0])?.[0].length ?? 0;
    const content = piece[0].slice(margin);
    if (piece[0] === "\\n" || content === "" || ARMOR_FIELD.test(content)) continue;
    const body = BODY.exec(content)?.[0] ?? "";
    const isProse = body.includes(" ") && body.indexOf(" ") < 16;
    const isCode = /[\w(]/.test(content.slice(body.length).replace("\\r", ""));
    if (isProse || isCode) return { spans, unbroken: false };
    const start = offset + piece.index + margin;
    spans.push([start, start + body.length]);
  }
  return { spans, unbroken: true };
}

/** PEM blocks, also inside a diff, a numbered listing or a string. A header with no key after it is just text. */
export function* privateKeys(text: string): Iterable<SecretMatch> {
  for (const header of text.matchAll(HEADER)) {
    const start = header.index + header[0].length;
    const dashes = /-----[BE]|$/g;
    dashes.lastIndex = start;
    const end = dashes.exec(text)?.index ?? text.length;
    const { spans, unbroken } = bodySpans(text.slice(start, end), start);
    const value = spans.map((span) => text.slice(...span)).join("");
    if (value.length < 16) continue;
    FOOTER.lastIndex = end;
    if (unbroken && FOOTER.test(text)) spans.push([end, FOOTER.lastIndex]);
    yield { category: "privateKey", value, spans: [[header.index, start], ...spans] };
  }
}
