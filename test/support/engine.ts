import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { EarlierFinding } from "@riffle/engine/artifact/finding";
import type { ChangeDiff } from "@riffle/engine/change/change";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Models } from "@riffle/engine/ports/model";
import { review } from "@riffle/engine/review";
import type { ReviewPorts, ReviewRequest } from "@riffle/engine/review-request";
import { remember } from "../../cli/review/remembered.ts";
import { memoryCache } from "./memory-cache.ts";
import { type Files, MemoryRepository } from "./memory-repository.ts";

export const numberedLines = (count: number, name = "step") =>
  Array.from({ length: count }, (_, index) => `const ${name}${index + 1} = ${index + 1};\n`).join("");

/** One change in a repository in memory, reviewed by the engine alone. Each review is given the last one's findings. */
export class Branch {
  repository = new MemoryRepository();
  cache = memoryCache();
  earlier: EarlierFinding[] = [];
  about: Partial<ChangeDiff> = {};
  base: string;
  head: string;
  #runs = 0;

  constructor(base: Files, change: Files = {}) {
    this.base = this.repository.commit(base);
    this.head = this.repository.commit(change, this.base);
  }

  push(files: Files): this {
    this.head = this.repository.commit(files, this.head);
    return this;
  }

  /** Moves the base on, and makes the change anew on top of it. */
  rebase(upstream: Files, change: Files): this {
    this.base = this.repository.commit(upstream, this.base);
    this.head = this.repository.commit(change, this.base);
    return this;
  }

  async review(
    models?: Models,
    request: Partial<ReviewRequest> = {},
    ports: Partial<ReviewPorts> = {},
  ): Promise<Artifact> {
    const { repository, cache, earlier } = this;
    const diff = repository.diff(this.base, this.head, this.about);
    const policy = await loadPolicy({
      repository,
      commit: this.base,
      changedPaths: diff.files.map(({ path }) => path),
    });
    const artifact = await review(
      {
        changeId: "change",
        runId: `run-${++this.#runs}`,
        diff,
        policy,
        earlier,
        tokenBudget: 500_000,
        ...request,
      },
      { repository, cache, models, ...ports },
    );
    if (!artifact.interruption) this.earlier = remember(artifact, { version: 1, earlier }).earlier;
    return artifact;
  }
}
