import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Colors } from "./print.ts";
import { printableJson } from "./printable.ts";

export const FORMATS = ["text", "markdown", "json", "sarif", "codequality", "prompt"] as const;
export type Format = (typeof FORMATS)[number];

export async function formatArtifact(artifact: Artifact, format: Format, colors: Colors): Promise<string> {
  switch (format) {
    case "text":
      return (await import("./text.ts")).renderText(artifact, colors);
    case "markdown":
      return (await import("@riffle/engine/render/markdown")).renderMarkdown(artifact);
    case "prompt":
      return `${(await import("@riffle/engine/render/prompt")).renderPrompt(artifact)}\n`;
    case "json":
      return printableJson(`${JSON.stringify(artifact, null, 2)}\n`);
    case "sarif":
      return printableJson((await import("@riffle/engine/render/sarif")).renderSarif(artifact));
    case "codequality":
      return printableJson((await import("@riffle/engine/render/code-quality")).renderCodeQuality(artifact));
  }
}
