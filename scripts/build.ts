import { cp, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { assetPath } from "@riffle/engine/asset-path";
import { build } from "esbuild";
import "./copy-grammars.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = `${root}dist`;

await rm(dist, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { riffle: "cli/main.ts" },
  outdir: dist,
  bundle: true,
  // Chunks stay beside the entry, since any of them may look for `assets/` next to itself.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.20",
  mainFields: ["module", "main"],
  minify: true,
  // Some libraries tell their errors apart by class name.
  keepNames: true,
  legalComments: "linked",
  // CommonJS libraries expect these three.
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
  },
  define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
  logLevel: "warning",
});
await cp(assetPath(""), `${dist}/assets`, { recursive: true });
