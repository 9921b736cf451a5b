import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { STYLE } from "./style.ts";

export type Markup = ReturnType<typeof html>;

interface Document {
  heading: string;
  /** What the page is about. */
  name: string;
  /** Follows the name. */
  subtitle: string | false;
  main: Markup;
  footer: Markup;
  /** Added to the common style. */
  style?: string;
  script?: string;
}

const hashOf = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** One file that loads nothing, and runs no script but its own. */
export async function renderDocument({
  heading,
  name,
  subtitle,
  main,
  footer,
  style = "",
  script,
}: Document) {
  const policy = [
    "default-src 'none'",
    `style-src ${hashOf(STYLE + style)}`,
    ...(script ? [`script-src ${hashOf(script)}`] : []),
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return String(
    await html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${heading}: ${name}</title>
<style>${raw(STYLE + style)}</style>${script && html`<script>${raw(script)}</script>`}</head>
<body><header><h1>${heading}</h1><p class="quiet">${name}${subtitle}</p></header>
<main>${main}</main>
<footer class="quiet">${footer}</footer>
</body></html>
`,
  );
}

/** Each is a label, a figure and a note. */
export function totalCards(totals: readonly (readonly string[])[]) {
  return html`<dl class="totals">${totals.map(
    ([label, value, note]) => html`<div class="card"><dt>${label}</dt><dd><b>${value}</b> ${note}</dd></div>`,
  )}</dl>`;
}
