import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { count } from "@riffle/engine/render/wording";
import { html } from "hono/html";
import { minuteOf } from "../data/figures.ts";
import type { StoredReview } from "../data/stored.ts";
import { reviewList } from "./review.ts";

/** Older reviews travel as compressed markup, already escaped, so that a page of thousands opens quickly. */
export async function packReviews(newestFirst: readonly StoredReview[]) {
  const [newest, oldest] = [newestFirst[0], newestFirst.at(-1)];
  if (!newest || !oldest) return html``;
  const packed = await promisify(gzip)(String(await reviewList(newestFirst)));
  return html`<details class="older" data-packed="${packed.toString("base64")}"><summary>
${count(newestFirst.length, "older review")}
<small>${minuteOf(newest.artifact.createdAt)} back to ${minuteOf(oldest.artifact.createdAt)}</small></summary>
<noscript><p>These need JavaScript.</p></noscript></details>`;
}

/** The page's only script. `toggle` does not bubble, so it is caught on its way down. */
export const UNPACK_SCRIPT = `
document.addEventListener("toggle", async ({ target }) => {
  const { packed } = target.dataset;
  if (!packed) return;
  delete target.dataset.packed;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const markup = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  target.insertAdjacentHTML("beforeend", await new Response(markup).text());
}, true);
`;
