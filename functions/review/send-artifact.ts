import { sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import type { ChangeRef } from "@riffle/runtime/records/change";
import type { ReviewDependencies } from "./dependencies.ts";

/** Sent for a run that was published, it recounts the summary and the gate from the threads as they stand. */
export function sendArtifact(
  { publishQueue }: ReviewDependencies,
  { deliveryId, repository, number }: ChangeRef & { deliveryId: string },
  runId: string,
): Promise<void> {
  return sendPublishJob(publishQueue, { type: "artifact", deliveryId, repository, number, runId });
}
