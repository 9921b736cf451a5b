import type { PolicyRequest } from "@riffle/engine/policy/load";
import type { ForgeReader } from "@riffle/platforms/forge";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { centralSource, readCentral } from "./central-policy.ts";
import type { ReviewDependencies } from "./dependencies.ts";

/** An unprotected target, as under a stacked change, may be the author's own work and cannot set the rules. */
export async function trustedCommit(forge: ForgeReader, targetBranch: string): Promise<string> {
  const target = await forge.readBranch(targetBranch);
  return (target.protected ? target : await forge.readBranch()).commit;
}

export type PolicyTiers = Pick<
  PolicyRequest,
  "defaults" | "overrides" | "limits" | "central" | "storedMemory"
>;

/** All of a repository's policy that is not in its own files. */
export async function tiersFor(
  { policy, forges, store }: Pick<ReviewDependencies, "policy" | "forges" | "store">,
  { ref, isPublic: readIsPublic }: ForgeReader,
): Promise<PolicyTiers> {
  const { centralAddress: address, ...operator } = policy;
  const [{ entries }, copy, isPublic = true] = await Promise.all([
    readRecord(store, memorySlot(ref)),
    address && readCentral(centralSource(address, forges, ref.forge), store),
    address && readIsPublic(),
  ]);
  return {
    ...operator,
    storedMemory: entries,
    central: copy && { ...copy, subject: { name: ref.path, isPublic } },
  };
}
