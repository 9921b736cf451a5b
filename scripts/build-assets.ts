// Writes the parts of `assets/` that come from dependencies: the grammars and the tokenizer's vocabulary.
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { assetPath } from "@riffle/engine/asset-path";
import { languages } from "@riffle/engine/context/structure/languages";
import { Vocabulary } from "@riffle/engine/text/vocabulary";
import tokens from "gpt-tokenizer/bpeRanks/o200k_base";

const { resolve } = createRequire(import.meta.url);
const packageOf = (grammar: string) => (grammar === "c" ? "tree-sitter-c" : "@vscode/tree-sitter-wasm/wasm");

const files = [
  "web-tree-sitter/web-tree-sitter.wasm",
  ...new Set(languages.map(({ grammar }) => `${packageOf(grammar)}/tree-sitter-${grammar}.wasm`)),
];

await mkdir(assetPath("grammars"), { recursive: true });
await Promise.all(files.map((file) => copyFile(resolve(file), assetPath(`grammars/${basename(file)}`))));
await writeFile(assetPath("vocabulary.bin"), Vocabulary.fileOf(tokens.map((token) => Buffer.from(token))));
