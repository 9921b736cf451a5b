import { mkdir, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type BuildOptions, build, type Plugin } from "esbuild";

/** V8 reads the tokenizer's 200,000 words several times faster as JSON than as code. */
const vocabularyAsJson = (outdir: string): Plugin => ({
  name: "vocabulary-as-json",
  setup(bundler) {
    bundler.onLoad({ filter: /gpt-tokenizer.*bpeRanks.\w+\.js$/ }, async ({ path }) => {
      const vocabulary: { default: unknown } = await import(pathToFileURL(path).href);
      const file = `${basename(path, ".js")}.json`;
      await writeFile(`${outdir}/${file}`, JSON.stringify(vocabulary.default));
      const read = `require("node:fs").readFileSync(new URL("${file}", import.meta.url), "utf8")`;
      return { contents: `export default JSON.parse(${read});` };
    });
  },
});

/** How the command and the functions are bundled. Entry points are relative to the project's root. */
export async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  await mkdir(outdir, { recursive: true });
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
    plugins: [vocabularyAsJson(outdir)],
    logLevel: "warning",
    ...options,
  });
}
