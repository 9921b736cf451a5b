import type { Artifact } from "../artifact/artifact.ts";
import { renderSummary } from "./summary.ts";

/** The summary with every finding in full and nothing cut. */
export function renderMarkdown(artifact: Artifact): string {
  return `${renderSummary(artifact, { threads: new Map(), maxLength: Number.POSITIVE_INFINITY })}\n`;
}
