import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";

/** How the command and the functions are bundled. Entry points are relative to the project's root. */
export async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    outdir,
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
    ...options,
  });
}
