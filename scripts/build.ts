import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { assetPath } from "@riffle/engine/asset-path";
import type { BuildOptions } from "esbuild";
import { bundle } from "./bundle.ts";
import "./build-assets.ts";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
/** V8 keeps compiled code for scripts, but not for modules. */
const script: BuildOptions = {
  format: "cjs",
  splitting: false,
  supported: { "dynamic-import": false, "template-literal": false },
};

/** ASCII needs no decoding and half the memory. With templates lowered, only regular expressions hold more. */
const toAscii = (code: string) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

await rm(dist, { recursive: true, force: true });
await bundle(dist, {
  ...script,
  entryPoints: ["cli/main.ts"],
  entryNames: "main-[hash]",
  // `cli/launch.ts` calls this function.
  banner: { js: '(function(require,__url,__filename,__dirname){"use strict";' },
  footer: { js: "})" },
  define: { "import.meta.url": "__url" },
  // Its module form declares a `require` of its own.
  alias: { "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter") },
});
const main = (await readdir(dist)).find((name) => name.endsWith(".js"));
await writeFile(`${dist}/${main}`, toAscii(await readFile(`${dist}/${main}`, "utf8")));
await bundle(dist, {
  ...script,
  entryPoints: { riffle: "cli/launch.ts" },
  banner: { js: "#!/usr/bin/env node" },
  define: { BUNDLE: JSON.stringify(main) },
});
await writeFile(`${dist}/package.json`, '{ "type": "commonjs" }\n');
await cp(assetPath(""), `${dist}/assets`, { recursive: true });
