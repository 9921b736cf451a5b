import { loadPolicy, type PolicyRequest } from "@riffle/engine/policy/load";
import { type Files, MemoryRepository } from "./memory-repository.ts";

/** The policy of a repository that holds these files. */
export function policyFrom(files: Files = {}, request: Partial<PolicyRequest> = {}) {
  const repository = new MemoryRepository();
  return loadPolicy({ repository, commit: repository.commit(files), changedPaths: [], ...request });
}
