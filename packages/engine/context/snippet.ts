import type { ContextEntry } from "../artifact/artifact.ts";

export interface Snippet extends ContextEntry {
  /** Masked. */
  text: string;
  /** The changed paths that it was retrieved for. */
  serves: string[];
}

export const formatPath = (path: string) => `## ${/[\r\n]/.test(path) ? JSON.stringify(path) : path}\n`;

export function formatSnippet({ startLine, reason, text, cut }: Omit<Snippet, "tokens">): string {
  return `@${startLine} ${reason}\n${text}\n${cut ? "[cut]\n" : ""}`;
}

/** Each file once, in order of first appearance, and under it each snippet with its first line's number. */
export function formatSnippets(snippets: readonly Snippet[]): string {
  return [...new Set(snippets.map(({ path }) => path))]
    .map((path) => {
      const own = snippets
        .filter((snippet) => snippet.path === path)
        .sort((a, b) => a.startLine - b.startLine);
      return formatPath(path) + own.map(formatSnippet).join("");
    })
    .join("");
}
