/** One request's input tokens. `billed` counts a write as 1.25 and a read as 0.1. */
export interface Bill {
  uncached: number;
  written: number;
  read: number;
  billed: number;
}

export interface ModelCall {
  protocol: "chat" | "responses" | "messages" | "converse" | "embeddings";
  /** As sent, such as `/v1/chat/completions` or Bedrock's `/model/<id>/invoke`. */
  path: string;
  search: string;
  model: string;
  /** The instructions and every turn's text, in one. */
  text: string;
  /** The name of the answer's schema, where the protocol sends it. */
  schemaName: string | undefined;
  /** The texts of an embedding request. */
  inputs: string[];
  stream: boolean;
  headers: Record<string, string>;
  // biome-ignore lint/suspicious/noExplicitAny: tests look at any field of any protocol
  body: any;
  /** What the input cost under the provider's cache rules. */
  bill?: Bill;
  /** Why the server answered 400 without asking the script, as for altered reasoning or a fifth breakpoint. */
  objection?: string;
}

export interface Usage {
  input: number;
  output: number;
  cached?: number;
  written?: number;
}

export interface ReplyOptions {
  text?: string;
  /** What the model thinks first. Every protocol but Chat Completions signs it. */
  thinking?: string;
  ending?: "complete" | "cut-off" | "refused";
  /** By default the call's `bill`, where a token is three characters. `null` reports none. */
  usage?: Usage | null;
  /** A wait before the headers. */
  delayMs?: number;
  /** Plain JSON, even for a request that asked for a stream. */
  plain?: boolean;
  /** The stream stops half way, or the connection is dropped with no answer. */
  broken?: "half-way" | "hang-up";
  /** An error in the protocol's own shape. */
  error?: "throttle" | "quota" | "key" | "overflow" | "outage" | { rejects: string };
  retryAfterSeconds?: number;
  vectors?: number[][];
}

export class Reply {
  constructor(readonly options: ReplyOptions) {}
}

/** Text, an object to send as JSON text, `reply(...)`, or a `Response` to send as it is, such as rubbish. */
type Scripted = string | object | Reply | Response;
export type Script = (call: ModelCall) => Scripted | undefined | Promise<Scripted | undefined>;
