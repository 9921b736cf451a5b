import { Artifact } from "@riffle/engine/artifact/artifact";
import { isUnfinished } from "@riffle/engine/artifact/rules";
import { PermanentError } from "@riffle/engine/errors";
import { decide } from "@riffle/engine/gate/gate";
import { concludeReview } from "@riffle/engine/lifecycle/conclusion";
import { decodeText } from "@riffle/engine/text/lines";
import { parseVersioned } from "@riffle/runtime/versioned";
import { EXIT } from "../exit-codes.ts";
import { readInput } from "../local/files.ts";
import { say } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";
import { openLocalChange } from "./local-change.ts";
import type { ReviewOptions } from "./options.ts";

/** The gate of a forge's check, applied to a stored artifact and the checkout at `path`. */
export async function verifyArtifact(file: string, path: string, options: ReviewOptions): Promise<void> {
  const remedy = "Write it with riffle review --output json.";
  const artifact = parseVersioned(
    Artifact,
    decodeText(await readInput(file)),
    `The artifact ${file}`,
    remedy,
  );
  if (artifact.only || options.only)
    throw new PermanentError("verify needs a review of the whole change: review again without --only");
  const { repository, diff, policy } = await openLocalChange(path, options);
  const { base, head } = artifact.change;
  // Committing reviewed work gives it a new id and leaves its files as they were.
  const isSame = head === diff.head || (await repository.differingPaths(head, diff.head))?.length === 0;
  const fault =
    (!isSame && `is about commit ${head.slice(0, 12)}, and the code here differs from it`) ||
    (base !== diff.base &&
      `starts from ${base.slice(0, 12)}, and the change from ${diff.base.slice(0, 12)}`) ||
    (artifact.policy.digest !== policy.digest && "was made under another policy");
  if (fault) throw new PermanentError(`${file} ${fault}: review again`);

  const gated = {
    ...artifact,
    policy: { ...artifact.policy, failOn: options.failOn ?? policy.config.gate.failOn },
  };
  const cause = decide(gated).blocker?.cause;
  const isIncomplete = cause === "unfinished" || isUnfinished(artifact.status);
  process.exitCode =
    cause === "findings" || cause === "policy" ? EXIT.findings : isIncomplete ? EXIT.incomplete : EXIT.done;
  const { title } = concludeReview(gated);
  say(`${process.exitCode === EXIT.done ? "Passed" : "Failed"}: ${printableLine(title)}`);
}
