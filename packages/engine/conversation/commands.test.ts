import { describe, expect, it } from "vitest";
import { parseCommands } from "./commands.ts";
import { pointerFor } from "./pointer.ts";
import { isWorthAnswering } from "./worth-answering.ts";

const NOW = new Date("2030-01-01T00:00:00Z");
const parse = (body: string) => parseCommands(body, NOW).map(({ command }) => command);

describe("commands", () => {
  it.each([
    ["/riffle review", { name: "review" }],
    ["Ready now.\r\n  /Riffle Review, please\r\n", { name: "review" }],
    ["> an earlier remark\n\n/riffle pause.", { name: "pause" }],
    [">>>\nquoted\n>>>\n\n/riffle resume\n---", { name: "resume" }],
    ["/riffle\u00a0full review", { name: "full-review" }],
    ["/riffle review --full", { name: "full-review" }],
    ["/riffle review: error handling\nThanks!", { name: "review", focus: "error handling" }],
    ["/riffle review --focus 認証", { name: "review", focus: "認証" }],
    ["/riffle review full-text search", { name: "review", focus: "full-text search" }],
    ["/riffle full review, locking", { name: "full-review", focus: "locking" }],
    [`/riffle review ${"x".repeat(1001)}`, { name: "hint" }],
    ["/riffle describe", { name: "describe", text: "" }],
    ["/riffle", { name: "help" }],
    ["/riffle forget `s-12ab`.", { name: "forget", text: "s-12ab" }],
    ["/riffle ask why `a_b*c`?\n```\n/riffle pause\n```", { text: "why `a_b*c`?\n```\n/riffle pause\n```" }],
    ["/riffle dismiss", { feedbackType: "wont_fix", why: "", fingerprint: undefined }],
    [
      "/riffle dismiss duplicates are fine here",
      { feedbackType: "wont_fix", why: "duplicates are fine here" },
    ],
    [
      "/riffle dismiss False positive: it is checked",
      { feedbackType: "false_positive", why: "it is checked" },
    ],
    ["/riffle dismiss won’t fix", { feedbackType: "wont_fix", why: "" }],
    [
      "/riffle dismiss not-relevant out of scope: later",
      { feedbackType: "not_relevant", why: "out of scope: later" },
    ],
    [
      "/riffle dismiss `0123456789ABCDEF` accepted_risk --scope global internal only expires=2w",
      {
        fingerprint: "0123456789abcdef",
        feedbackType: "accepted_risk",
        scope: "global",
        expiresAt: "2030-01-15T00:00:00.000Z",
        why: "internal only",
      },
    ],
    ["/riffle dismiss —expires 2030-02-01", { expiresAt: "2030-02-01T00:00:00.000Z" }],
    [
      "/riffle remember --files ./a.ts,db/** pass --force and `--scope x` to:\n- deploy",
      { files: ["a.ts", "db/**"], convention: "pass --force and `--scope x` to:\n- deploy" },
    ],
  ])("reads %j", (body, command) => {
    expect(parse(body)).toMatchObject([command]);
  });

  it.each([
    "> /riffle review",
    "> quoted\n/riffle review",
    ">>>\n/riffle review\n>>>",
    "```\n/riffle review\n```",
    "~~~\n/riffle review",
    "    /riffle review",
    "`/riffle review`",
    "`a\n/riffle review\nb`",
    "<!--\n/riffle review\n-->",
    "<blockquote>\n\n/riffle review\n\n</blockquote>",
    "see <code>\n/riffle review\n</code>",
    "- /riffle review",
    "Try /riffle review",
    "/riffle/src/main.ts is the file",
  ])("finds no command in %j", (body) => {
    expect(parse(body)).toEqual([]);
  });

  it.each([
    ["/riffle reveiw", "/riffle review"],
    ["/riffel pause", "/riffle pause"],
    ["/riffle ful review", "/riffle full review"],
    ["/riffle make coffee", "/riffle help"],
    ["/riffle ask", "<question>"],
    ["/riffle override", "<why>"],
    ["/riffle dismiss acepted_risk fine", "dismiss accepted_risk"],
    ["/riffle dismiss 0123456789abcde", "16 hexadecimal"],
    ["/riffle dismiss --scope everywhere", "`subsystem`"],
    ["/riffle dismiss --expires 2029-01-01", "future date"],
    ["/riffle dismiss --expires 2030-02-30", "future date"],
    ["/riffle remember --files a, b words", "no spaces"],
    [`/riffle remember ${"x".repeat(1001)}`, "1000 characters"],
  ])("gives one line of hint for %.50s", (body, words) => {
    expect(parse(body)).toEqual([{ name: "hint", hint: expect.stringContaining(words) }]);
    expect(JSON.stringify(parse(body))).not.toContain("\\n");
  });

  it("takes several in order, and a repeated one once", () => {
    expect(parse("/riffle remember a\n/riffle review\n/riffle review now")).toMatchObject([
      { convention: "a" },
      { name: "review" },
    ]);
  });
});

it("tells courtesy from what may ask or object", () => {
  const idle = [
    "Thanks!",
    "👍",
    ":+1:",
    "Good catch, fixed in 3fa9c12.",
    "> Is it?\n\nDone",
    "@sam is it so?",
  ];
  const wanted = ["Why?", "Thanks, but this is wrong", "It is not", "これは違います", "Is it fixed?"];
  expect([...idle, ...wanted].filter(isWorthAnswering)).toEqual(wanted);
});

it.each([
  ["@riffle review", false, "/riffle review"],
  ["Hey @Riffle-acme[bot], could you please re-review?", false, "/riffle review"],
  ["@riffle full review", true, "/riffle full review"],
  ["@riffle what does this do?", false, "/riffle ask"],
  ["Don’t flag this again", true, "/riffle dismiss"],
  ["Intended. Please do not report this kind of thing in the future.", true, "/riffle dismiss"],
  ["@riffle stop flagging these", false, "/riffle dismiss <fingerprint>"],
  ["@riffle help me understand this", true, undefined],
  ["We don't raise it here, the caller does.", true, undefined],
  ["@sam don't flag this again", true, undefined],
  ["Don't flag this again", false, undefined],
  ["`@riffle review` fails, as does\n> @riffle review", false, undefined],
  ["@riffle/engine is the package, ask dev@riffle help", false, undefined],
])("points %j (in its thread: %s) to %s", (body, isInOwnThread, command) => {
  expect(pointerFor(body, isInOwnThread)).toEqual(command && expect.stringContaining(command));
});
