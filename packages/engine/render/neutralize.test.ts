import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { activeMarkup, toHtml } from "../../../test/support/active-markup.ts";
import { code, phrase, prose } from "./neutralize.ts";

const pieces = [
  ...[
    "`",
    "``",
    "```",
    "~~~",
    "\\",
    "\n",
    "\n\n",
    "\r",
    " ",
    "    ",
    "\t",
    "*",
    "_",
    "~",
    "|",
    "$",
    "- ",
    "1. ",
    "> ",
  ],
  ...[
    "[",
    "]",
    "(",
    ")",
    "!",
    "<",
    ">",
    "&",
    "#",
    "@",
    ":",
    "/",
    ".",
    "=",
    "---",
    "a",
    "7",
    "\u0000",
    "\u202e",
    "\u00a0",
    "\u3000",
    "在",
    "。",
    "é",
    "ש",
  ],
  ...[
    "/merge",
    "@team",
    "&#64;team",
    "https://example.com",
    "www.example.com",
    "a@example.com",
    "![a](b)",
    "[a]: b",
  ],
  ...[
    "<img src=x>",
    "<!-- riffle:summary:1 x -->",
    "</details>",
    "```suggestion\n",
    "[^1]",
    "- [ ] ",
    "|-|-|",
    "#12",
  ],
];
const hostile = fc
  .array(fc.constantFrom(...pieces), { maxLength: 24, size: "max" })
  .map((parts) => parts.join(""));
const runs = { numRuns: 300 };

describe("any text stays text", () => {
  it("in a block, which leaves what follows it alone", () => {
    fc.assert(
      fc.property(hostile, (text) => {
        expect(activeMarkup(prose(text))).toEqual([]);
        expect(toHtml(`${prose(text)}\n\nend`)).toMatch(/<p>end<\/p>$/);
      }),
      runs,
    );
  });

  it("in a line that it shares with other text", () => {
    fc.assert(
      fc.property(hostile, hostile, hostile, (first, name, last) => {
        const line = `x ${phrase(first)} · ${code(name)}: ${phrase(last)}`;
        expect(line).not.toContain("\n");
        expect(activeMarkup(line)).toEqual([]);
      }),
      runs,
    );
  });
});

it("is tested with a check that notices each kind of markup", () => {
  for (const text of [
    "/merge",
    "@team",
    "www.example.com",
    "![a](b)",
    "<b>",
    "<!-- x -->",
    "```suggestion\n```",
  ]) {
    expect(activeMarkup(text)).not.toEqual([]);
  }
});

it.each([
  ["Call `list[0]` first.", "<p>Call <code>list[0]</code> first.</p>"],
  ["__init__ takes *args and List<T>", "<p>__init__ takes *args and List&lt;T&gt;</p>"],
  ["Ask @team (https://example.com).", "<p>Ask <code>@team</code> (<code>https://example.com</code>).</p>"],
  ["/merge", "<p>/merge</p>"],
  ["- one\n- two", "<ul>\n<li>one</li>\n<li>two</li>\n</ul>"],
  ["```js\nif (a < b) run();\n```", "<pre><code>if (a &lt; b) run();\n</code></pre>"],
  ["合計が正しくありません。", "<p>合計が正しくありません。</p>"],
  [
    "该方法缺少@Transactional注解，会丢失数据。",
    "<p>该方法缺少<code>@Transactional</code>注解，会丢失数据。</p>",
  ],
  [
    "詳細はhttps://example.com/aと#12を参照。",
    "<p>詳細は<code>https://example.com/a</code>と<code>#12</code>を参照。</p>",
  ],
  ["@Override가 없습니다", "<p><code>@Override</code>가 없습니다</p>"],
  ["ต้องใช้@Injectที่นี่", "<p>ต้องใช้<code>@Inject</code>ที่นี่</p>"],
  ["Нет «@Inject», و@Bean", "<p>Нет «<code>@Inject</code>», و<code>@Bean</code></p>"],
  ["请问@张三", "<p>请问<code>@</code>张三</p>"],
  ["Écrire à josé@example.com\u00a0!", "<p>Écrire à <code>josé@example.com</code>\u00a0!</p>"],
  ["می\u200cشود\u3000👩\u200d💻", "<p>می\u200cشود\u3000👩\u200d💻</p>"],
])("keeps %j readable", (text, html) => {
  expect(toHtml(prose(text))).toBe(html);
});

it("shows a path exactly", () => {
  expect(toHtml(code("R&D/`a` <b>_c_.ts"))).toBe("<p><code>R&amp;D/`a` &lt;b&gt;_c_.ts</code></p>");
});
