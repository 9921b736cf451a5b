import type { FindingIdentity } from "../artifact/finding.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { locate, squeeze } from "../code/quote.ts";
import { digest } from "../text/digest.ts";

type Quoted = Pick<FindingIdentity, "path" | "side" | "line" | "category" | "evidence">;

/** How many equal quotes stand above this one in its file. */
export function occurrenceOf(code: MaskedCode, { path, side, line, evidence }: Quoted): number {
  return locate(code.lines(path, side), evidence).filter((span) => span.line < line).length;
}

/** Line numbers and model prose never enter it. `twin` tells apart different defects that share all the rest. */
export function fingerprintOf(
  { path, category, evidence }: Pick<Quoted, "path" | "category" | "evidence">,
  occurrence: number,
  twin = 0,
): string {
  return digest(path, category, squeeze(evidence), occurrence, twin).slice(0, 16);
}

/** The finding's fingerprint, or its next twin's while that one is taken. It is added to `taken`. */
export function claimFingerprint(code: MaskedCode, finding: Quoted, taken: Set<string>): string {
  const occurrence = occurrenceOf(code, finding);
  for (let twin = 0; ; twin++) {
    const fingerprint = fingerprintOf(
      { ...finding, path: code.paths.masked(finding.path) },
      occurrence,
      twin,
    );
    if (taken.has(fingerprint)) continue;
    taken.add(fingerprint);
    return fingerprint;
  }
}
