import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { CountingCache } from "@riffle/runtime/store/cache";
import type { Log } from "@riffle/runtime/telemetry/log";

export function measureReview(
  log: Log,
  artifact: Artifact,
  cache: CountingCache,
  milliseconds: number,
): void {
  const { runId, status, verdict, interruption, usage, findings } = artifact;
  log.info("review done", { runId, head: artifact.change.head, status, verdict, cause: interruption?.cause });
  if (interruption?.cause === "rejected") log.error("model rejected", { error: interruption.message });
  log.measure({
    Reviews: 1,
    ReviewMilliseconds: Math.round(milliseconds),
    ModelCalls: usage.modelCalls,
    InputTokens: usage.inputTokens,
    OutputTokens: usage.outputTokens,
    Findings: findings.filter(({ state }) => state !== "open").length,
    CacheHits: cache.counts.hits,
    CacheMisses: cache.counts.misses,
    Failures: interruption?.cause === "rejected" || status === "inconclusive" ? 1 : 0,
  });
}
