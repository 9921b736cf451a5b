import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Severity } from "@riffle/engine/artifact/finding";
import { isUnfinished } from "@riffle/engine/artifact/rules";
import { blocks } from "@riffle/engine/gate/gate";
import { concludeReview } from "@riffle/engine/lifecycle/conclusion";
import { clip } from "@riffle/engine/text/lines";
import { createColors } from "picocolors";
import { EXIT } from "../exit-codes.ts";
import { refuseFolder } from "../local/files.ts";
import { formatArtifact } from "../output/format.ts";
import { colorsFor, remark } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { describePart } from "../output/text-sections.ts";
import { checkPolicy } from "../policy/folder-policy.ts";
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
  return withProgress("Reading the change", async (progress) => {
    const debug = options.debug ? (await import("./debug.ts")).startDebug(progress.print) : undefined;
    const review = isUrl(target) ? (await import("./url-review.ts")).reviewUrl : reviewLocally;
    const reviewed = await review(target, {
      ...options,
      onPrompt: debug?.onPrompt,
      onProgress(event) {
        progress.follow(event);
        debug?.onProgress(event);
      },
      approve(subject) {
        approve?.(subject);
        debug?.onStart(subject);
      },
    });
    debug?.onEnd(reviewed.artifact);
    return reviewed;
  });
}

export async function runReview(target: string, options: ReviewOptions, approve?: Invocation["approve"]) {
  for (const { file } of options.save) refuseFolder("--save", file);
  const reviewed = await reviewTarget(target, options, approve).catch((error: unknown) => {
    if (!(error instanceof NoReview)) throw error;
    remark(error.message);
    if (error instanceof Unreviewed) process.exitCode = EXIT.incomplete;
  });
  if (!reviewed) return;
  const { artifact, afterwards, guessedBase, stagedApart = [] } = reviewed;
  // The review is printed first, so that no later failure loses what was paid for.
  process.stdout.write(await formatArtifact(artifact, options.output, colorsFor(process.stdout)));
  for (const { format, file } of options.save) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, await formatArtifact(artifact, format, createColors(false)));
  }
  if (guessedBase && options.output === "text") remark(`compared with ${guessedBase}; --base names another`);
  const outcome = await afterwards();
  if (outcome) remark(outcome);
  if (stagedApart.length > 0) {
    const files = clip(stagedApart.join(", "), 200);
    remark(`what is staged of ${files} differs from the work tree that was reviewed. --staged reviews it`);
  }
  checkPolicy(artifact.policy);
  process.exitCode = exitCodeOf(artifact, options.failOn);
  if (options.only && options.output !== "text") remark(describePart(artifact));
  if (process.exitCode === EXIT.done) for (const caveat of caveatsOf(artifact, options)) remark(caveat);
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
