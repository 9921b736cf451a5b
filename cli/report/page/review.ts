import type { Finding } from "@riffle/engine/artifact/finding";
import { describeChangeUrl } from "@riffle/platforms/urls";
import { html } from "hono/html";
import { printable } from "../../output/printable.ts";
import { textSections } from "../../output/text-sections.ts";
import { type Entry, overviewOf, sectionsOf } from "../data/detail.ts";
import { FATE_NAMES, type Fate } from "../data/fates.ts";
import type { FatedReview } from "../data/read-report.ts";
import type { Markup } from "./document.ts";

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

export function findingBlock(finding: Finding, fate?: Fate) {
  const { priority, title, path, line, category, fingerprint, evidence, replacement } = finding;
  return html`<article class="${priority}"><h4><span class="chip">${priority}</span> ${prose(title)}${fate && html` <span class="chip ${fate}">${FATE_NAMES[fate]}</span>`}</h4>
<p class="quiet">${printable([`${path}:${line}`, category, fingerprint].join(" · "))}</p>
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

function fold(title: string, size: number, body: Markup) {
  return html`<details><summary>${title} <small>${size}</small></summary>${body}</details>`;
}

export const runLink = (runId: string, text: string) =>
  html`<a href="#run-${encodeURIComponent(runId)}">${text}</a>`;

/** What a review shows when it is opened. */
export function reviewDetail({ runId, artifact, fates }: FatedReview) {
  const { url = "" } = artifact.change;
  // The earlier findings have a section of their own, with their final fates.
  const remarks = textSections({ ...artifact, earlier: [] }).map(([title, lines]) =>
    fold(title, lines.length, html`<ul>${lines.map((line) => html`<li>${printable(line)}</li>`)}</ul>`),
  );
  const sections = sectionsOf(artifact, fates).map(({ title, entries }) =>
    fold(title, entries.length, html`<dl class="pairs entries">${entries.map(entryItem)}</dl>`),
  );
  const findings = artifact.findings.map((finding) =>
    findingBlock(finding, fates.get(finding.fingerprint)?.fate),
  );
  return html`<div><p>${prose(artifact.summary)}</p>
<p>${describeChangeUrl(url) && html`<a href="${url}">Open the change</a> · `}${runLink(runId, "Link to this review")}</p>
${pairs(overviewOf(artifact))}${findings}${remarks}${sections}</div>`;
}
