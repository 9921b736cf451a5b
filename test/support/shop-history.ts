import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { countTokens } from "@riffle/engine/text/tokens";
import { DAY } from "@riffle/runtime/clock";
import { gitFolder } from "./git-folder.ts";
import { type ScriptedDefect, scriptedAnswer, sectionOf } from "./scripted-answers.ts";

/** A repository whose commits are dated in days before now. Each step returns the new commit. */
export function datedFolder() {
  const folder = gitFolder();
  const now = Date.now();
  function at(daysAgo: number, args: string[], author = "Test") {
    const date = new Date(now - daysAgo * DAY).toISOString();
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_COMMITTER_DATE: date,
      GIT_AUTHOR_DATE: date,
    };
    const identity = ["-c", `user.name=${author}`, "-c", "user.email=test@example.com"];
    execFileSync("git", [...identity, ...args], { cwd: folder.root, env, stdio: "pipe" });
    return folder.git("rev-parse", "HEAD").trim();
  }
  return {
    ...folder,
    commit(daysAgo: number, message: string, files: Record<string, string | null> = {}, author?: string) {
      folder.write(files);
      folder.git("add", "-A");
      return at(daysAgo, ["commit", "-q", "--allow-empty", "-m", message], author);
    },
    merge: (daysAgo: number, branch: string, message: string) =>
      at(daysAgo, ["merge", "-q", "--no-ff", "-m", message, branch]),
  };
}

/** Three blamed changes: two bugs, of which `SHOP_DEFECTS` holds one, and a change of mind. `words` ends each title. */
export function shopHistory(words = "") {
  const shop = datedFolder();
  const total = (sign: string, fee: string) =>
    `import { taxOf } from "./tax";\nexport const total = (net) => net ${sign} taxOf(net);\n\nexport const fee = ${fee};\n\nexport const tip = 0.5;\n`;
  shop.commit(200, "Start", { "tax.ts": "export function taxOf(net) {\n  return net * 0.2;\n}\n" });
  const old = shop.commit(150, "Add a readme", { "README.md": "A shop.\n" });
  const totals = shop.commit(60, `Add totals${words} (#1)`, { "total.ts": total("-", "99") });
  const halves = shop.commit(50, `Add halves${words} (#2)`, {
    "half.ts": "export const half = (net) => net / 3;\n",
  });
  const banner = shop.commit(45, `Add a banner${words} (#3)`, {
    "banner.ts": 'export const banner = "Sale";\n',
  });
  const totalsFix = shop.commit(40, `Add the tax${words} (#4)\n\nA regression from #1${words}.`, {
    "total.ts": total("+", "9"),
  });
  const halvesFix = shop.commit(30, `Halve by two (#5)\n\nFixes: ${halves.slice(0, 12)}`, {
    "half.ts": `export const half = (net) => net / 2; // ${words}\n`,
  });
  shop.commit(20, `Revert "Add a banner"\n\nThis reverts commit ${banner}.`, { "banner.ts": null });
  shop.git("mv", "total.ts", "sum.ts");
  shop.commit(10, "Rename totals");
  return { ...shop, old, totals, halves, banner, totalsFix, halvesFix };
}

export const SHOP_DEFECTS: ScriptedDefect[] = [
  { quote: "net - taxOf", title: "The tax is subtracted" },
  { quote: "fee = 99", title: "The fee is ten times too high" },
  { quote: "tip = 0.5", title: "The tip is fixed" },
];

/** A reviewer that sees `defects`, and a judge that knows the shop's history. */
export function shopAnswer(prompt: string, defects = SHOP_DEFECTS, words = ""): object {
  if (prompt.includes('Answer: {"fixes"')) {
    const isRevert = sectionOf(prompt, "Later commit F1").startsWith("Revert");
    const reading = isRevert
      ? { verdict: "no-defect", severity: null }
      : { verdict: "defect", severity: "high" };
    return {
      fixes: [
        {
          id: "F1",
          text: `${isRevert ? "The sale ended" : "The sum is wrong"}${words}.`,
          path: "total.ts",
          ...reading,
        },
      ],
    };
  }
  if (!prompt.includes('Answer: {"rulings"')) return scriptedAnswer(prompt, defects);
  const comments = [...sectionOf(prompt, "Comments").matchAll(/^(C\d+) (.*)/gm)];
  return {
    rulings: comments.map(([, id, line]) => ({
      ...{ id, reason: `It names the same fault${words}.`, verdict: "worth-acting-on" },
      defects: line!.includes("subtracted") ? ["D1"] : [],
    })),
  };
}

/** Writes the Batch results for a file of requests. Returns the requests' prompts. */
export function answerBatch(
  requests: string,
  results: string,
  answer: (prompt: string) => object = shopAnswer,
) {
  const asked = readFileSync(requests, "utf8")
    .trim()
    .split("\n")
    .map((line) => {
      const { custom_id, body } = JSON.parse(line);
      const parts = body.messages.flatMap(({ content }) => content).map((part) => part.text ?? part);
      return { custom_id, prompt: parts.join("\n\n") };
    });
  const lines = asked.map(({ custom_id, prompt }) => {
    const content = JSON.stringify(answer(prompt));
    const usage = { prompt_tokens: countTokens(prompt), completion_tokens: countTokens(content) };
    const body = { choices: [{ finish_reason: "stop", message: { content } }], usage };
    return JSON.stringify({ custom_id, response: { status_code: 200, body } });
  });
  writeFileSync(results, lines.join("\n"));
  return asked.map(({ prompt }) => prompt);
}
