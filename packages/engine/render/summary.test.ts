import { expect, it } from "vitest";
import { sampleArtifact, sampleFinding } from "../../../test/support/artifact.ts";
import { renderMarkdown } from "./markdown.ts";
import { renderSummary } from "./summary.ts";

const render = (fields, options = {}) =>
  renderSummary(sampleArtifact(fields), { threads: new Map(), maxLength: 36_000, ...options });

it("is three lines for a clean change", () => {
  expect(render({ usage: { ...sampleArtifact().usage, dollars: 0.25 } }).split("\n\n")).toEqual([
    "### Riffle: No findings",
    "Adds up the prices in a cart.",
    "<sub>Commit `aaaaaaa` · 1 of 1 file reviewed · 1,500 tokens · \\$0.25 · run `run-1`</sub>",
  ]);
});

it("counts first, lists threads in a line each, and gives the other findings in full", () => {
  const fresh = sampleFinding({ line: 1, severity: "critical", title: "Fresh", impact: "In its thread" });
  const open = sampleFinding({ line: 2, state: "open", title: "Standing" });
  const loose = sampleFinding({ line: 3, title: "Loose", impact: "Only here" });
  const fixed = {
    ...sampleFinding({ line: 4, title: "Mended" }),
    commit: "c",
    standing: "open",
    outcome: "fixed",
    reason: "",
  };
  const threads = new Map([
    [fresh.fingerprint, undefined],
    [open.fingerprint, "https://forge.test/t/2"],
  ]);
  const earlier = [fixed, { ...fixed, title: "Long gone", standing: "fixed" }];
  const text = render({ findings: [fresh, open, loose], earlier }, { threads });

  expect(text).toMatch(/^### Riffle: 1 P1 · 2 P2\n/);
  expect(text).toContain("2 new · 1 still open · 1 fixed");
  expect(text).toMatch(
    /New\n\n.*Fresh.*Still open\n\n.*Standing.*forge\.test\/t\/2.*Fixed\n\n.*Mended.*Loose.*Only here/s,
  );
  expect(text).not.toMatch(/In its thread|Long gone/);
});

it.each(["partial", "inconclusive", "checks-only", "skipped"])(
  "never reads as an all-clear when %s",
  (status) => {
    const text = render({ status, statusReason: "the cause" });
    expect(text).not.toContain("No findings");
    expect(text).toContain("Reason: the cause");
  },
);

it("opens with the risk map, and reports policy, questions, intent, coverage and an override", () => {
  const text = render(
    {
      policy: {
        risks: [
          { path: "pay.ts", action: "escalate", reason: "Money", explicit: true },
          { path: "auth.ts", action: "require_human_review", reason: "Sign-in", explicit: true },
        ],
        editedFiles: [".riffle.yaml"],
        problems: [
          { level: "error", file: ".riffle.yaml", line: 2, key: "gate.failOn", message: "Not a severity" },
        ],
      },
      questions: [{ rule: ".reviewer/db.md", question: "Is it reversible?" }],
      intent: {
        path: "i",
        stale: true,
        assumptions: ["Cents"],
        unverified: ["Refunds"],
        contradictions: ["Euros"],
      },
      coverage: [
        { path: "big.ts", state: "failed", reason: "budget spent" },
        { path: "logo.png", state: "skipped", reason: "binary" },
      ],
    },
    { override: { by: "maintainer", reason: "hotfix" } },
  );
  expect(text).toMatch(
    /^\*\*A person must review this change.\*\*\n- `auth.ts`: Sign-in\n\n\*\*Warning.*\n- `pay.ts`: Money/,
  );
  for (const part of [
    "**Gate overridden** by `maintainer`: hotfix",
    "Is it reversible? (`.reviewer/db.md`)",
    "error in `.riffle.yaml:2`, `gate.failOn`: Not a severity",
    "reviewed under the old one\n\n- `.riffle.yaml`",
    ...["earlier version", "- Cents", "- Refunds", "- Euros", "`big.ts`: budget spent", "`logo.png`: binary"],
  ]) {
    expect(text).toContain(part);
  }
});

it.each(["<".repeat(3000), "plain words "])("stays within its limit however large the artifact", (text) => {
  const many = (make) => Array.from({ length: 400 }, (_, index) => make(`${index}${text}`, index + 1));
  const findings = many((title, line) =>
    sampleFinding({ line, title, explanation: title, severity: line % 2 ? "major" : "info" }),
  );
  const fields = {
    ...{ status: "partial", statusReason: text, summary: text, findings, notes: many(String) },
    coverage: many((path, n) => ({ path, state: n % 2 ? "failed" : "skipped", reason: text })),
    focus: text,
    walkthrough: many((purpose) => ({ purpose, paths: [purpose], attention: [{ path: text, why: text }] })),
    questions: many((question) => ({ rule: text, question })),
    intent: {
      path: "i",
      stale: false,
      assumptions: many(String),
      unverified: many(String),
      contradictions: many(String),
    },
    policy: {
      editedFiles: many(String),
      risks: many((path, n) => ({
        path,
        action: n % 2 ? "escalate" : "require_human_review",
        reason: path,
        explicit: true,
      })),
    },
  };
  const threads = new Map(
    findings.slice(0, 100).map(({ fingerprint }) => [fingerprint, "https://forge.test/t"]),
  );
  const summary = render(fields, { threads, override: { by: text, reason: text }, withPrompt: true });
  expect(summary.length).toBeLessThanOrEqual(36_000);
  expect(summary).toMatch(/200 P2.*and \d+ more.*200 files failed.*run `run-1`/s);
});

it("leaves nothing out of the command line's Markdown", () => {
  const findings = Array.from({ length: 300 }, (_, index) => sampleFinding({ line: index + 1 }));
  expect(renderMarkdown(sampleArtifact({ findings })).match(/Every checkout throws/g)).toHaveLength(300);
});

it("names files that share a reason in one line, and counts the rest", () => {
  const coverage = Array.from({ length: 3000 }, (_, n) => ({
    path: `m${n}.ts`,
    state: "failed",
    reason: "no budget",
  }));
  expect(render({ coverage })).toMatch(
    /3,000 files failed\n\n- `m0.ts`, `m1.ts`, .* and 2,\d+ other files: no budget\n/,
  );
});

it("shortens the prompt's findings before it leaves one out", () => {
  const findings = Array.from({ length: 60 }, (_, n) =>
    sampleFinding({ line: n + 1, impact: "Bad. ".repeat(200) }),
  );
  const prompt = render({ findings }, { withPrompt: true }).split("Prompt for a coding agent")[1];
  expect(prompt.match(/At: src\/cart.ts:\d+\n {2}Code:\n {4}code at line/g)).toHaveLength(60);
  expect(prompt).toContain("--output prompt");
});
