import type { ModelAnswer, ModelRequest } from "@riffle/engine/ports/model";
import type { Problem } from "./problem.ts";
import type { Reply } from "./wire/wire.ts";

export const NO_USAGE = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0 };

/** An overflow or a filtered prompt is an outcome for one request, not a failure of the provider. */
export function answerToProblem({ kind }: Problem): ModelAnswer | undefined {
  if (kind !== "overflow" && kind !== "filtered") return undefined;
  return { text: "", ending: kind === "overflow" ? "overflow" : "refused", usage: NO_USAGE };
}

export async function answerToReply({ usage, ...reply }: Reply, request: ModelRequest): Promise<ModelAnswer> {
  if (!usage) {
    // A call that the server did not count must still count against the budget.
    const { countTokens } = await import("@riffle/engine/text/tokens");
    return {
      ...reply,
      usage: { ...NO_USAGE, inputTokens: request.inputTokens, outputTokens: countTokens(reply.text) },
    };
  }
  return wasTruncated(usage.inputTokens, request.inputTokens)
    ? { text: "", ending: "overflow", usage }
    : { ...reply, usage };
}

/**
 * Ollama drops what does not fit and answers anyway. Tokenizers differ and stubs report small made-up counts,
 * so the sign is a count far below ours, or one below ours that stops at a context size.
 */
function wasTruncated(counted: number, sent: number): boolean {
  const isContextSize = counted >= 500 && Math.abs(counted - Math.round(counted / 512) * 512) <= 4;
  return isContextSize ? counted < sent * 0.98 : counted > 2000 && counted < sent * 0.6;
}
