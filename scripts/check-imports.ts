import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { forgeFaults, importFaults } from "./import-rules.ts";

const SPECIFIER = /\b(?:from|import)\s*\(?\s*"(\.{1,2}\/[^"]+|@riffle\/[^"]+)"/g;

function resolve(importer: string, specifier: string): string {
  if (specifier.startsWith(".")) return posix.join(posix.dirname(importer), specifier);
  const path = `${specifier.slice("@riffle/".length)}.ts`;
  return [`packages/${path}`, `functions/${path}`].find((candidate) => existsSync(candidate)) ?? path;
}

const sources = ["packages", "functions", "cli"]
  .flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: "utf8" }).map(
      (path) => `${root}/${path.replaceAll("\\", "/")}`,
    ),
  )
  .filter((path) => path.endsWith(".ts") && !/\.test\.ts$|\/(node_modules|assets)\//.test(path));

const imports = sources.flatMap((from) =>
  [...readFileSync(from, "utf8").matchAll(SPECIFIER)].map(([, specifier = ""]) => ({
    from,
    to: resolve(from, specifier),
  })),
);

const faults = [
  ...importFaults(imports),
  ...sources.flatMap((path) => forgeFaults(path, readFileSync(path, "utf8"))),
];
console.log(faults.join("\n") || `${imports.length} imports in ${sources.length} files run one way.`);
process.exitCode = faults.length > 0 || imports.length === 0 ? 1 : 0;
