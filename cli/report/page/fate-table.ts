import { html } from "hono/html";
import { printableLine } from "../../output/printable.ts";
import { FATES, type TrackedFinding } from "../data/fates.ts";
import { percent, sum, whole } from "../data/figures.ts";
import { legend, share } from "./chart.ts";

const NAMES = { fixed: "Fixed", dismissed: "Dismissed", resolved: "Resolved by hand", open: "Open" };

export function tally(findings: readonly TrackedFinding[]) {
  const fates = { fixed: 0, dismissed: 0, resolved: 0, open: 0 };
  for (const { fate } of findings) fates[fate]++;
  return fates;
}

export function fixedShare({ fixed, dismissed }: ReturnType<typeof tally>): string {
  return fixed + dismissed > 0 ? percent(fixed / (fixed + dismissed)) : "–";
}

function row([name, findings]: [string, TrackedFinding[]]) {
  const fates = tally(findings);
  const words = FATES.map((fate) => `${NAMES[fate]}: ${whole(fates[fate])}`).join(", ");
  let start = 0;
  const parts = FATES.map((fate) => {
    const x = share(start, findings.length);
    start += fates[fate];
    return html`<rect class="${fate}" x="${x}" width="${share(fates[fate], findings.length)}" height="100%"/>`;
  });
  const thumbs = [sum(findings, ({ up }) => up), sum(findings, ({ down }) => down)];
  return html`<tr><th><span>${printableLine(name)}</span><svg role="img"><title>${words}</title>${parts}</svg></th>
<td>${whole(findings.length)}</td><td>${whole(fates.fixed)}</td><td>${whole(fates.dismissed)}</td>
<td><b>${fixedShare(fates)}</b></td><td class="thumbs">+${thumbs.map(whole).join(" −")}</td></tr>`;
}

function table(title: string, findings: readonly TrackedFinding[], key: "priority" | "category" | "skill") {
  const groups = new Map<string, TrackedFinding[]>();
  for (const finding of findings) {
    const name = finding[key] ?? "(no skill)";
    const group = groups.get(name) ?? [];
    group.push(finding);
    groups.set(name, group);
  }
  const rows = [...groups].sort(
    ([a, first], [b, second]) =>
      (key === "priority" ? 0 : second.length - first.length) || a.localeCompare(b),
  );
  return html`<div class="card" id="by-${key}"><table class="fates">
<tr><th>${title}</th><th>All</th><th>Fixed</th><th>Dismissed</th><th>Share</th><th class="thumbs">Thumbs</th></tr>
${rows.map(row)}</table></div>`;
}

export function renderFates(findings: readonly TrackedFinding[]) {
  if (findings.length === 0) return undefined;
  return html`<h2>What became of the findings <small>the share is fixed out of fixed and dismissed</small></h2>
${legend(FATES.map((fate) => ({ name: NAMES[fate], tone: fate })))}
<div class="pair">${table("Category", findings, "category")}
<div class="column">${table("Priority", findings, "priority")}${table("Skill", findings, "skill")}</div></div>`;
}
