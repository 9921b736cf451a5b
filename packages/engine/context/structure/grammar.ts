import { readFile } from "node:fs/promises";
import type { Parser } from "web-tree-sitter";
import { assetPath } from "../../asset-path.ts";
import { PermanentError } from "../../errors.ts";
import { memoized } from "../../text/memoized.ts";

async function readWasm(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const path = assetPath(`grammars/${name}.wasm`);
  try {
    return await readFile(path);
  } catch (cause) {
    throw new PermanentError(
      `Cannot read ${path}. Reinstall Riffle, or run "npm run prepare" in a checkout.`,
      {
        cause,
      },
    );
  }
}

async function loadRuntime() {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ wasmBinary: (await readWasm("web-tree-sitter")).buffer });
  return treeSitter;
}

let runtime: ReturnType<typeof loadRuntime> | undefined;
let lastLoad: Promise<unknown> = Promise.resolve();

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  return new Parser().setLanguage(await Language.load(await readWasm(`tree-sitter-${grammar}`)));
}

/** One parser a grammar for the life of the process. It holds nothing of the files that it has read. */
export const parserFor = memoized((grammar: string) => {
  // Grammars are linked through one symbol table, so they load one at a time.
  const parser = lastLoad.then(() => loadParser(grammar));
  lastLoad = Promise.allSettled([parser]);
  return parser;
});
