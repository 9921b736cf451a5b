import { resolve } from "node:path";
import { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { decodeText } from "@riffle/engine/text/lines";
import { parseVersioned } from "@riffle/runtime/versioned";
import * as z from "zod";
import { readInput } from "../local/files.ts";
import { sayJson } from "../output/print.ts";
import { checkPolicy } from "../policy/folder-policy.ts";
import { isUrl, type ReviewOptions, Selection } from "./options.ts";
import { reviewTarget, runReview } from "./run.ts";

const { runId, change, plan, context } = Artifact.shape;
const PlanFile = z.object({
  version: z.literal(1),
  runId,
  /** A URL. Local work is found where the plan is executed, which may be another machine. */
  url: z.string().optional(),
  selection: Selection,
  change,
  policyDigest: z.string(),
  plan,
  context,
});

export async function printPlan(target: string, options: ReviewOptions): Promise<void> {
  const { artifact } = await reviewTarget(target, { ...options, dryRun: true });
  checkPolicy(artifact.policy);
  const file = PlanFile.parse({
    ...artifact,
    version: 1,
    url: isUrl(target) ? artifact.change.url : undefined,
    selection: { ...options, diff: options.diff === "-" ? "-" : options.diff && resolve(options.diff) },
    policyDigest: artifact.policy.digest,
  });
  sayJson(file);
}

/** The same inputs give the same plan, so executing one is a review that first checks its inputs. */
export async function executePlan(file: string, target: string | undefined, options: ReviewOptions) {
  const remedy = "Write it with riffle review plan.";
  const planned = parseVersioned(PlanFile, decodeText(await readInput(file)), `The plan ${file}`, remedy);
  await runReview(
    target ?? planned.url ?? ".",
    { ...options, ...planned.selection },
    ({ base, head, policy }) => {
      const moved = base !== planned.change.base || head !== planned.change.head;
      if (moved || policy.digest !== planned.policyDigest) {
        const what = moved ? "change" : "policy";
        throw new PermanentError(
          `the ${what} is not the one that ${file} was made for: run riffle review plan again`,
        );
      }
    },
  );
}
