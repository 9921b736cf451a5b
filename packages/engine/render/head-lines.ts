import type { Finding } from "../artifact/finding.ts";

/** Reports point into the head commit, so removed code is placed where it used to be. */
export function headLines({ side, line, endLine, anchor }: Finding): { startLine: number; endLine: number } {
  if (side === "new") return { startLine: line, endLine };
  const at = Math.max(anchor?.start.newLine ?? 1, 1);
  return { startLine: at, endLine: at };
}
