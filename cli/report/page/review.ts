import { type Finding, PRIORITY } from "@riffle/engine/artifact/finding";
import { totalTokens } from "@riffle/engine/artifact/rules";
import { describeChangeUrl } from "@riffle/platforms/urls";
import { html } from "hono/html";
import { printable, printableLine } from "../../output/printable.ts";
import { textSections } from "../../output/text-sections.ts";
import { type Entry, overviewOf, sectionsOf } from "../data/detail.ts";
import { compact, duration, minuteOf, timeOf } from "../data/figures.ts";
import { changeName, type StoredReview } from "../data/stored.ts";

/** Models put names in backticks. No other Markdown is given meaning. */
export function prose(text: string) {
  return printable(text)
    .split(/`([^`\n]+)`/)
    .map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part));
}

function pairs(list: readonly (readonly [string, string | undefined])[]) {
  const items = list.map(([label, text]) => text && html`<dt>${label}</dt><dd>${prose(text)}</dd>`);
  return html`<dl class="pairs">${items}</dl>`;
}

export function findingBlock(finding: Finding) {
  const { priority, title, path, line, category, state, fingerprint, evidence, replacement } = finding;
  return html`<article class="${priority}"><h4><span class="chip">${priority}</span> ${prose(title)}</h4>
<p class="quiet">${printable([`${path}:${line}`, category, state, fingerprint].join(" · "))}</p>
<pre>${printable(evidence)}</pre>${pairs([
    ["Why", finding.explanation],
    ["Impact", finding.impact],
    ["Fix", finding.suggestion],
    ["Rule", finding.rule],
    ["Skill", finding.skill],
  ])}${replacement && html`<pre>${printable(replacement)}</pre>`}</article>`;
}

function entryItem({ tag, subject, reason }: Entry) {
  return html`<dt>${tag}</dt><dd>${printable(subject)} <small>${printable(reason)}</small></dd>`;
}

function fold(title: string, size: number, body: ReturnType<typeof html>) {
  return html`<details><summary>${title} <small>${size}</small></summary>${body}</details>`;
}

function heading(review: StoredReview) {
  const { change, createdAt, status, findings, usage } = review.artifact;
  const chips = Object.values(PRIORITY).map((name) => {
    const amount = findings.filter(({ priority }) => priority === name).length;
    return amount > 0 && html`<span class="chip ${name}">${amount} ${name}</span> `;
  });
  const note = status === "complete" ? findings.length === 0 && "no findings" : status;
  const facts = [
    changeName(review),
    minuteOf(createdAt),
    `${compact(totalTokens(usage))} tokens`,
    duration(timeOf(usage)),
  ];
  return html`<summary><span><b>${printableLine(change.title) || printableLine(changeName(review))}</b>
<small>${printableLine(facts.join(" · "))}</small></span>
<span class="result">${chips}${note && html`<span class="chip open">${note}</span>`}</span></summary>`;
}

function reviewBlock(review: StoredReview) {
  const { artifact } = review;
  const { url = "" } = artifact.change;
  const remarks = textSections(artifact).map(([title, lines]) =>
    fold(title, lines.length, html`<ul>${lines.map((line) => html`<li>${printable(line)}</li>`)}</ul>`),
  );
  const sections = sectionsOf(artifact).map(({ title, entries }) =>
    fold(title, entries.length, html`<dl class="pairs entries">${entries.map(entryItem)}</dl>`),
  );
  return html`<details class="review">${heading(review)}<div>
<p>${prose(artifact.summary)} ${describeChangeUrl(url) && html`<a href="${url}">Open the change</a>`}</p>
${pairs(overviewOf(artifact))}${artifact.findings.map(findingBlock)}${remarks}${sections}</div></details>`;
}

export function reviewList(reviews: readonly StoredReview[]) {
  return html`${reviews.map(reviewBlock)}`;
}
