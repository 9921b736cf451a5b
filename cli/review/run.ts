import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Severity } from "@riffle/engine/artifact/finding";
import { isUnfinished } from "@riffle/engine/artifact/rules";
import { blocks } from "@riffle/engine/gate/gate";
import { concludeReview } from "@riffle/engine/lifecycle/conclusion";
import type { ModelRequest } from "@riffle/engine/ports/model";
import { clip } from "@riffle/engine/text/lines";
import { createColors } from "picocolors";
import { EXIT } from "../exit-codes.ts";
import { formatArtifact } from "../output/format.ts";
import { printableLine } from "../output/printable.ts";
import { colorsFor, startProgress } from "../output/terminal.ts";
import { checkPolicy } from "./local-change.ts";
import { reviewLocally } from "./local-review.ts";
import { checkTarget, isUrl, type ReviewOptions } from "./options.ts";
import { type Invocation, NoReview, type Reviewed, Unreviewed } from "./session.ts";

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
  if (options.debug) process.stderr.write((await import("./debug.ts")).renderDebug(reviewed, prompts));
  return reviewed;
}

export async function runReview(target: string, options: ReviewOptions, approve?: Invocation["approve"]) {
  const reviewed = await reviewTarget(target, options, approve).catch((error: unknown) => {
    if (!(error instanceof NoReview)) throw error;
    tell(error.message);
    if (error instanceof Unreviewed) process.exitCode = EXIT.incomplete;
  });
  if (!reviewed) return;
  const { artifact, afterwards, stagedApart = [] } = reviewed;
  // The review is printed first, so that no later failure loses what was paid for.
  process.stdout.write(await formatArtifact(artifact, options.output, colorsFor(process.stdout)));
  for (const { format, file } of options.save) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, await formatArtifact(artifact, format, createColors(false)));
  }
  const remark = await afterwards();
  if (remark) tell(remark);
  if (stagedApart.length > 0) {
    const files = clip(stagedApart.join(", "), 200);
    tell(`what is staged of ${files} differs from the work tree that was reviewed. --staged reviews it`);
  }
  checkPolicy(artifact.policy);
  process.exitCode = exitCodeOf(artifact, options.failOn);
  if (process.exitCode === EXIT.done) for (const caveat of caveatsOf(artifact, options)) tell(caveat);
}

function tell(line: string): void {
  process.stderr.write(`riffle: ${printableLine(line)}\n`);
}

/** Exit code 0 is easily taken for a pass. */
function caveatsOf(artifact: Artifact, { base, head, failOn, dryRun }: ReviewOptions): string[] {
  const { state, title } = concludeReview(artifact);
  return [
    artifact.status === "skipped" &&
      base &&
      head &&
      `${head} adds nothing to ${base}: are --base and --head swapped?`,
    !dryRun &&
      failOn &&
      artifact.status === "checks-only" &&
      "--fail-on saw only the model-free checks. riffle review verify fails such a review",
    !dryRun &&
      !failOn &&
      state === "failure" &&
      `gate.failOn would fail this change (${title}). Use --fail-on for an exit code`,
  ].filter((caveat) => typeof caveat === "string");
}

function exitCodeOf(artifact: Artifact, failOn: Severity | undefined): number {
  const { status } = artifact;
  if (failOn && artifact.findings.some((finding) => blocks({ ...artifact.policy, failOn }, finding)))
    return EXIT.findings;
  return isUnfinished(status) ? EXIT.incomplete : EXIT.done;
}
