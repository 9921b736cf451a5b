import { spawnSync } from "node:child_process";
import { compileFunction } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { safeReplacement } from "./replacement.ts";

const FILES = {
  "pay.py": `import os

@cached
def total(items, rate):
    """Sums the items.

  Free items count for nothing.
    """
    net = 0
    for item in items:
        if item.free:  # no: charge
            continue
        elif item.price > 0:
            net += item.price
        else:
            log("odd (price",
                item)
    try:
        tax = net * rate
    except TypeError:
        tax = 0
    return net + tax

class Cart:
    limits = {
        "items": 10,
    }`,
  "pay.js": `function total(items, rate) {
  let net = 0;
  for (const item of items) {
    if (item.free) {
      skip(item);
    }
    else {
      net += item.price;
    }
  }
  const note = \`net
    is \${net}\`;
  try {
    log(note, {
      rate,
    });
  }
  catch (error) {
    return 0;
  }
  return net * rate;
}`,
  "app.json": `{
  "name": "shop",
  "ports": [
    80,
    443
  ],
  "limits": {
    "items": 10,
    "weight": 2.5
  }
}`,
  "ci.yml": `defaults: &defaults
  image: node
jobs:
  test:
    <<: *defaults
    retries: 2
    steps:
      - name: Test
        run: |
          npm ci
          npm test
      - uses: upload
        with: { path: "out" }`,
  "main.go": `package main

func total(n int) int {
\treturn n
}`,
  Makefile: "build:\n\tcc main.c\n\tstrip a.out",
  "Pay.kt": "fun total(n: Int): Int {\n    return tax(n)\n}",
  "pay.rb": "def total(n)\n  log(n)\n  n * 2\nend",
};

const offer = (path, line, endLine, replacement, text = FILES[path]) =>
  safeReplacement({ path, lines: text.split("\n"), line, endLine, replacement });

test.each([
  ["is right as it is", "pay.py", 9, 9, "    net = 1\n", "    net = 1"],
  ["lost its indent", "pay.py", 14, 14, "net -= item.price", "            net -= item.price"],
  [
    "lost its margin",
    "pay.py",
    22,
    22,
    "if net:\n    return net\nreturn 0",
    "    if net:\n        return net\n    return 0",
  ],
  ["was trimmed", "pay.py", 22, 22, "if net:\n        return net", "    if net:\n        return net"],
  ["was trimmed, with level lines", "pay.py", 9, 9, "net = 1\n    n = 2", "    net = 1\n    n = 2"],
  ["moves a line into a block", "pay.py", 22, 22, "        return net + tax", "        return net + tax"],
  ["has Windows line ends", "pay.js", 2, 2, "let net = 1;\r\nlet n;\r\n", "  let net = 1;\n  let n;"],
  [
    "adds a block after a block",
    "pay.js",
    21,
    21,
    "if (!net) {\n  return 1;\n}",
    "  if (!net) {\n    return 1;\n  }",
  ],
  ["starts inside a block", "pay.js", 5, 6, "  break;\n}", "      break;\n    }"],
  ["has spaces for tabs", "main.go", 4, 4, "    return -n", "\treturn -n"],
  ["has spaces for a recipe's tab", "Makefile", 2, 2, "    cc -O2 main.c", "\tcc -O2 main.c"],
  ["holds a long string", "pay.js", 2, 2, "let net = `a\nb`;", "  let net = `a\nb`;"],
  ["is JSON", "app.json", 8, 8, '"items": 20,', '    "items": 20,'],
  ["is YAML", "ci.yml", 6, 6, "retries: 3", "    retries: 3"],
  ["has no parser", "Pay.kt", 2, 2, "return n + tax(n)", "    return n + tax(n)"],
])("offers a replacement that %s", async (_, path, line, endLine, replacement, offered) => {
  expect(await offer(path, line, endLine, replacement)).toBe(offered);
});

test.each([
  ["changes nothing", "pay.py", 9, 9, "net = 0  "],
  ["is empty", "pay.py", 9, 9, "\n"],
  ["lies outside the file", "pay.py", 90, 90, "net = 1"],
  ["repeats the line above", "pay.py", 14, 14, "elif item.price > 0:\n    net -= item.price"],
  ["repeats the line below", "pay.rb", 2, 2, "warn(n)\nn * 2"],
  ["repeats the line below in its middle", "pay.rb", 2, 2, "warn(n)\nn * 2\nwarn(1)"],
  ["repeats two lines above", "Makefile", 3, 3, "build:\n\tcc main.c\n\tstrip -s a.out"],
  ["holds a fence", "pay.js", 2, 2, "```js\nlet net = 1;\n```"],
  ["holds a replacement character", "pay.py", 9, 9, "net = 1  # \ufffd"],
  ["holds a mask", "pay.py", 9, 9, 'net = "<REDACTED:password>"'],
  ["leaves a block empty", "pay.py", 12, 12, "# nothing"],
  ["indents for no reason", "pay.py", 9, 9, "    net = 1\n      n = 2"],
  ["leaves its function half way", "pay.py", 22, 22, "    net += 1\nprint(net)"],
  ["runs on into the next line", "pay.py", 21, 21, "tax =\nlog(1)"],
  ["takes the handler from a try", "pay.py", 20, 20, "if rate:"],
  ["may belong to either block", "pay.py", 22, 22, "        return net"],
  ["may have lost its margin inside a string", "pay.js", 2, 2, "let net = `a\n  b`;"],
  ["declares a name again", "pay.js", 21, 21, "const note = 1;"],
  ["takes the if from an else", "pay.js", 4, 4, "while (item.free) {"],
  ["ends a method twice", "pay.rb", 2, 2, "warn(n)\nend"],
  ["drops a comma", "app.json", 8, 8, '"items": 20'],
  ["adds a comment to plain JSON", "app.json", 8, 8, '"items": 20, // more'],
  ["repeats a key", "ci.yml", 6, 6, "steps: []"],
  ["drops an anchor in use", "ci.yml", 1, 1, "defaults:"],
  ["leaves a bracket open where there is no parser", "Pay.kt", 2, 2, "return tax(abs(n)"],
])("offers no replacement that %s", async (_, path, line, endLine, replacement) => {
  expect(await offer(path, line, endLine, replacement)).toBeUndefined();
});

test("offers nothing in a file that is not UTF-8", async () => {
  const gbk = new TextDecoder().decode(Buffer.from("x = 1  # \xd6\xd0\xce\xc4", "latin1"));
  expect(await offer("a.py", 1, 1, "x = 2", gbk)).toBeUndefined();
});

test("an error elsewhere in the file stops no suggestion, and hides no new error", async () => {
  const text = "let a = 1;\nlet b = 2;\nfunction f() { ) }";
  expect(await offer("a.js", 1, 1, "let a = 3;", text)).toBe("let a = 3;");
  expect(await offer("a.js", 1, 1, "let a = * 3;", text)).toBeUndefined();
  expect(await offer("a.js", 3, 3, "function f() {}", text)).toBe("function f() {}");
});

describe("no offered suggestion makes a parsable file unparsable", () => {
  const refusedBy = (parse) => (texts) =>
    texts.filter((text) => {
      try {
        parse(text);
        return false;
      } catch {
        return true;
      }
    });
  const PYTHON = `import ast, json, sys
def refused(text):
    try: ast.parse(text)
    except SyntaxError: return True
json.dump(list(filter(refused, json.load(sys.stdin))), sys.stdout)`;
  const python = (texts) =>
    JSON.parse(spawnSync("python3", ["-c", PYTHON], { input: JSON.stringify(texts), maxBuffer: 1e8 }).stdout);
  const hasPython = spawnSync("python3", ["-V"]).status === 0;

  // Each judge is the language's own parser, not the one that the check uses (YAML aside, which has one in Node).
  test.for([
    ["pay.py", python],
    ["pay.js", refusedBy(compileFunction)],
    ["app.json", refusedBy(JSON.parse)],
    ["ci.yml", refusedBy((text) => parseYaml(text, { logLevel: "error" }))],
  ])("%s", async ([path, refused], { skip }) => {
    skip(refused === python && !hasPython, "needs python3");
    const lines = FILES[path].split("\n");
    const index = fc.nat(lines.length - 1);
    const slip = fc.constantFrom(
      (text) => text,
      (text) => text.replace(/[a-z]+(?=\W*$)|\d+/, "$&1"),
      (text) => text.trimStart(),
      (text) => text.replace(/^ {1,4}/, ""),
      (text) => `  ${text}`,
      (text) => text.replaceAll("    ", "\t"),
      (text) => text.slice(0, -1),
      (text) => text.replace(/ \S+$/, ""),
      (text) => `${text},`,
    );
    const row = fc.tuple(fc.option(index, { freq: 2 }), slip);
    const applied = { offered: new Map(), raw: [] };
    for (const [start, extra, rows] of fc.sample(
      fc.tuple(index, fc.nat(2), fc.array(row, { minLength: 1, maxLength: 3 })),
      500,
    )) {
      const end = Math.min(start + extra + 1, lines.length);
      const replacement = rows.map(([other, slip], at) => slip(lines[other ?? start + at] ?? "")).join("\n");
      const apply = (code) => `${lines.toSpliced(start, end - start, code).join("\n")}\n`;
      const offered = await offer(path, start + 1, end, replacement);
      applied.raw.push(apply(replacement));
      if (offered !== undefined)
        applied.offered.set(apply(offered), `${start + 1}-${end}: ${JSON.stringify(offered)}`);
    }
    expect(
      refused([FILES[path], ...applied.offered.keys()]).map((text) => applied.offered.get(text)),
    ).toEqual([]);
    expect(applied.offered.size).toBeGreaterThan(10);
    expect(refused(applied.raw).length).toBeGreaterThan(100);
  });
});
