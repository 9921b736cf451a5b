import { colorsFor } from "../../cli/output/print.ts";
import { printable } from "../../cli/output/printable.ts";
import type { SimulatedChange } from "../simulators/simulator.ts";
import { summaryOf, threadsOf } from "../support/posted.ts";

const { bold, cyan, dim, green, yellow } = colorsFor(process.stdout);
const FORGE = { github: "GitHub pull request #", gitlab: "GitLab merge request !" };

export function say(text: string): void {
  console.log(text);
}

export function heading(text: string): void {
  say(`\n${bold(printable(text))}`);
}

/** Markdown, about as a forge would show it. */
function quote(markdown: string): void {
  const text = printable(markdown)
    .replace(/<\/?details>| · \[thread\]\(<[^>]*>\)/g, "")
    .replace(/^#+ (.*)|\*\*(.+?)\*\*|<summary>(.*)<\/summary>/gm, (_, ...parts) => bold(parts.find(Boolean)))
    .replace(/^<sub>(.*)<\/sub>$/gm, (_, small) => dim(small))
    .replace(/(`+).*?\1|\\([^\w\s])|&#x3C;/g, (match, ticks, escaped) => (ticks ? match : (escaped ?? "<")));
  for (const line of text.split("\n").filter(Boolean)) say(`    ${dim("│")} ${line}`);
}

/** `known` threads were printed before, and get one line. */
export function printChange(change: SimulatedChange, known: ReadonlySet<string> = new Set()): void {
  say(`\n  ${bold(cyan(`${FORGE[change.repository.ref.forge]}${change.number}`))}`);
  for (const { id, path, line, side, text = "", resolved, body } of threadsOf(change)) {
    const place = printable(`${path}:${line}${side === "old" ? " (removed)" : ""}`);
    if (known.has(id)) say(`    ${resolved ? green("✓ resolved  ") : yellow("• still open")}  ${place}`);
    else {
      say(`\n    ${yellow(place)}  ${dim(printable(text.trim()).slice(0, 80))}`);
      quote(body);
    }
  }
  say(`\n    ${yellow("Summary comment")}`);
  quote(summaryOf(change));
  const check = change.checks().at(-1);
  if (check) say(`\n    ${yellow("Check")}  ${check.state}: ${check.title}`);
}
