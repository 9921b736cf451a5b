import { html } from "hono/html";
import { sum } from "../../output/figures.ts";
import type { Period } from "../data/periods.ts";

export interface Chart {
  title: string;
  format(value: number): string;
  /** `stack` adds the series up. `overlay` draws each from zero, the first in front. */
  layout: "stack" | "overlay";
  series: { name: string; tone: string; value(period: Period): number }[];
}

/** The top of a chart's scale: a round number whose half, the middle grid line, is round too. */
function roundCeiling(value: number): number {
  if (value <= 0) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/** Sizes are SVG attributes in per cent: they stretch with the page, and need no inline style. */
export const share = (part: number, total: number) => `${((100 * part) / total).toFixed(2)}%`;

export function legend(series: readonly { name: string; tone: string }[]) {
  return html`<ul class="legend">${series.map(({ name, tone }) => html`<li class="${tone}">${name}</li>`)}</ul>`;
}

export function renderChart({ title, format, layout, series }: Chart, periods: readonly Period[]) {
  const columns = periods.map((period) => {
    let top = 0;
    const bars = series.map(({ name, tone, value }) => {
      const size = value(period);
      top = layout === "stack" ? top + size : size;
      return { name, tone, size, top };
    });
    return { label: period.label, bars };
  });
  const ceiling = roundCeiling(Math.max(...columns.flatMap(({ bars }) => bars.map(({ top }) => top))));
  const drawn = columns.map(({ label, bars }, at) => {
    const [x, width] = [share(at + 0.12, columns.length), share(0.76, columns.length)];
    const rects = bars
      .toReversed()
      .map(
        ({ tone, size, top }) =>
          size > 0 &&
          html`<rect class="${tone}" x="${x}" width="${width}" y="${share(ceiling - top, ceiling)}" height="${share(size, ceiling)}"/>`,
      );
    const tip = bars.map(({ name, size }) => `\n${name}: ${format(size)}`);
    return html`<g><title>${label}${tip}</title>${rects}</g>`;
  });
  const rows = columns
    .filter(({ bars }) => sum(bars, ({ size }) => size) > 0)
    .map(
      ({ label, bars }) =>
        html`<tr><th>${label}</th>${bars.map(({ size }) => html`<td>${format(size)}</td>`)}</tr>`,
    );
  return html`<figure class="card">
<figcaption><h3>${title}</h3>${legend(series)}</figcaption>
<div class="plot">
<div class="scale">${[ceiling, ceiling / 2, 0].map((value) => html`<span>${value && format(value)}</span>`)}</div>
<svg role="img" aria-label="${title}">${drawn}</svg>
<div class="dates"><span>${periods[0]?.label}</span><span>${periods.at(-1)?.label}</span></div>
</div>
<details class="numbers"><summary>Numbers</summary>
<table><tr><th>From</th>${series.map(({ name }) => html`<th>${name}</th>`)}</tr>${rows}</table>
</details>
</figure>`;
}
