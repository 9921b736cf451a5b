import { randomUUID } from "node:crypto";
import { touchedPaths } from "@riffle/engine/change/change";
import { loadPolicy, type PolicyRequest } from "@riffle/engine/policy/load";
import type { Cache } from "@riffle/engine/ports/cache";
import type { ModelRequest } from "@riffle/engine/ports/model";
import { review } from "@riffle/engine/review";
import type { ReviewPorts, ReviewRequest } from "@riffle/engine/review-request";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import type { Case } from "./case.ts";

export interface ReviewSetup {
  tokenBudget: number;
  withoutContext: boolean;
  onProgress?: ReviewPorts["onProgress"];
  withoutSurroundings?: boolean | undefined;
  /** A policy to score in place of the one at each case's base commit. */
  policy?: Pick<PolicyRequest, "repository" | "commit"> | undefined;
  central?: PolicyRequest["central"];
  /** Added to each policy's deny list: a file that must reach no model today must not in an old version either. */
  denyFiles?: readonly string[] | undefined;
}

/** What a review of the case is given. None of it comes from a commit after the case's head. */
export interface OpenCase {
  folder: string;
  request: ReviewRequest;
  /** For the judge, who sees them even where the review does not. */
  surroundings: ReviewRequest["surroundings"];
  ports: Pick<ReviewPorts, "repository" | "cache" | "onProgress">;
}

export async function openCase(
  testCase: Case,
  { tokenBudget, withoutContext, withoutSurroundings, central, denyFiles = [], ...setup }: ReviewSetup,
  scratch: string,
  cache: Cache,
): Promise<OpenCase> {
  const { folder, base, head } = await testCase.open(scratch);
  const repository = gitRepository(folder);
  const commits = await diffCommits(folder, base, head);
  const diff = {
    ...commits,
    title: testCase.title ?? commits.title,
    description: testCase.description ?? commits.description,
  };
  const surroundings = testCase.surroundingsIn?.(scratch, cache);
  const changedPaths = touchedPaths(diff.files);
  const loaded = await loadPolicy({ repository, commit: diff.base, ...setup.policy, central, changedPaths });
  const config = structuredClone(loaded.config);
  config.security.redact.denyFiles.push(...denyFiles);
  const policy = { ...loaded, config };
  const runId = randomUUID();
  const changeId = `eval ${testCase.id} ${runId}`;
  return {
    folder,
    request: {
      changeId,
      runId,
      diff,
      policy,
      earlier: [],
      tokenBudget,
      withoutContext,
      surroundings: withoutContext || withoutSurroundings ? undefined : surroundings,
    },
    surroundings,
    ports: { repository, cache, onProgress: setup.onProgress },
  };
}

/** Goes as far as the first requests, and sends none. */
export async function rehearse({ request, ports }: OpenCase) {
  const requests: ModelRequest[] = [];
  const { context } = await review(
    { ...request, checksOnly: "rehearsal", rehearse: true },
    { ...ports, onPrompt: (prompt) => void requests.push(prompt) },
  );
  return { context, requests };
}
