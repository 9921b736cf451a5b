import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { html, raw } from "hono/html";

/** The markup of what each review shows when it is opened, by run id. */
export interface Details {
  packs: string[];
  packOf: Map<string, number>;
  /** These are also in the page itself, for a reader without JavaScript. */
  newest: Map<string, string>;
}

/** What is not shown at first travels as compressed JSON, so that a page of thousands opens quickly. */
export async function pack(value: unknown): Promise<string> {
  return (await promisify(gzip)(JSON.stringify(value))).toString("base64");
}

/** A data block, which a browser neither runs nor lays out. Base64 cannot close it. */
export function packedBlock(name: string, packed: string) {
  return html`<script type="application/gzip" id="packed-${name}">${raw(packed)}</script>`;
}
