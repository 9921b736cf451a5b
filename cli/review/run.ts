import { writeFile } from "node:fs/promises";
import type { Artifact } from "@riffle/engine/artifact/artifact";
import { isAtLeast, type Severity } from "@riffle/engine/artifact/finding";
import type { ModelRequest } from "@riffle/engine/ports/model";
import { createColors } from "picocolors";
import { formatArtifact } from "../output/format.ts";
import { printableLine } from "../output/printable.ts";
import { colorsFor, startProgress } from "../output/terminal.ts";
import { checkPolicy } from "./local-change.ts";
import { reviewLocally } from "./local-review.ts";
import { checkTarget, isUrl, type ReviewOptions } from "./options.ts";
import { type Invocation, NoReview, type Reviewed } from "./session.ts";

export const EXIT = { done: 0, findings: 2, incomplete: 3 } as const;

/** Reviews a path or a URL, with progress and `--debug` on standard error. */
export async function reviewTarget(
  target: string,
  options: ReviewOptions,
  approve?: Invocation["approve"],
): Promise<Reviewed> {
  checkTarget(target, options);
  const prompts: ModelRequest[] = [];
  const { onStage, stop } = startProgress(process.stderr);
  const onPrompt = options.debug ? (prompt: ModelRequest) => void prompts.push(prompt) : undefined;
  const invocation = { ...options, onStage, onPrompt, approve };
  const reviewing = isUrl(target)
    ? import("./url-review.ts").then(({ reviewUrl }) => reviewUrl(target, invocation))
    : reviewLocally(target, invocation);
  const reviewed = await reviewing.finally(stop);
  if (options.debug)
    process.stderr.write((await import("../output/debug.ts")).renderDebug(reviewed, prompts));
  return reviewed;
}

export async function runReview(target: string, options: ReviewOptions, approve?: Invocation["approve"]) {
  const reviewed = await reviewTarget(target, options, approve).catch((error: unknown) => {
    if (!(error instanceof NoReview)) throw error;
    tell(error.message);
  });
  if (!reviewed) return;
  const { artifact, afterwards } = reviewed;
  // The review is printed first, so that no later failure loses what was paid for.
  process.stdout.write(await formatArtifact(artifact, options.output, colorsFor(process.stdout)));
  for (const { format, file } of options.save) {
    await writeFile(file, await formatArtifact(artifact, format, createColors(false)));
  }
  const remark = await afterwards();
  if (remark) tell(remark);
  checkPolicy(artifact.policy);
  process.exitCode = exitCodeOf(artifact, options.failOn);
}

function tell(line: string): void {
  process.stderr.write(`riffle: ${printableLine(line)}\n`);
}

function exitCodeOf({ findings, status }: Artifact, failOn: Severity | undefined): number {
  if (failOn && findings.some(({ severity }) => isAtLeast(severity, failOn))) return EXIT.findings;
  return status === "partial" || status === "inconclusive" ? EXIT.incomplete : EXIT.done;
}
