import type { ModelAnswer, ModelRequest, TokenUsage } from "@riffle/engine/ports/model";

/** The parts of a request that some servers reject, and that a call can do without. */
export type Feature =
  | "temperature"
  | "reasoning"
  | "past-reasoning"
  | "cache-key"
  | "cache-breakpoint"
  | "store"
  | "stream-usage"
  | "stream"
  | "schema"
  | "json-mode"
  | "system-role"
  | "cap-name";

export interface Call {
  model: string;
  request: ModelRequest;
  maxTokens: number;
  temperature?: number | undefined;
  reasoningEffort?: string | undefined;
  /** Fields that only OpenAI's own API is known to take may be sent. */
  extensions: boolean;
  /** The server is thought to charge for cache writes, so it gets OpenAI's breakpoints even without `extensions`. */
  paysForWrites?: boolean | undefined;
  without: ReadonlySet<Feature>;
}

/** An answer from a server that may have counted no tokens. */
export type Reply = Omit<ModelAnswer, "usage"> & { usage: TokenUsage | undefined };

/** One protocol at one endpoint. It makes one request, and throws what its SDK throws. */
export type Wire = (call: Call, signal: AbortSignal | undefined) => Promise<Reply>;

/** Sends JSON to a path of one endpoint, with its credentials. */
export type Post = (path: string, body: object, signal: AbortSignal | undefined) => Promise<Response>;

/** Spreads into a request body. */
export function unless<T extends object>(call: Call, feature: Feature, fields: T | false): T | undefined {
  return call.without.has(feature) || !fields ? undefined : fields;
}
