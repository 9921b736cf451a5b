import type { ModelCall } from "./script.ts";

export interface Block {
  role: string;
  /** For reasoning, the whole item as JSON. */
  text: string;
  /** A thinking block or a reasoning item, as it was sent back. */
  reasoning?: ModelCall["body"];
  isBreakpoint: boolean;
  endsMessage: boolean;
}

/** A request as a provider's cache sees it. */
export interface Prompt {
  /** What stands before the first block, so that a change of it loses everything. */
  head: string;
  blocks: Block[];
  /** OpenAI adds a breakpoint of its own at the end, unless it is told not to. */
  isImplicit: boolean;
}

const REASONING = ["thinking", "redacted_thinking", "reasoning"];

export function promptOf({ protocol, model, body }: Pick<ModelCall, "protocol" | "model" | "body">): Prompt {
  const system = body.system ? [{ role: "system", content: body.system }] : [];
  const blocks: Block[] = [];
  for (const message of [...system, ...(body.messages ?? body.input ?? [])]) {
    const { role = "assistant", content } = message;
    const parts =
      message.type === "reasoning" ? [message] : typeof content === "string" ? [{ text: content }] : content;
    for (const part of parts ?? []) {
      const reasoning = REASONING.includes(part.type) || part.reasoningContent ? part : undefined;
      const isBreakpoint = Boolean(part.cache_control ?? part.prompt_cache_breakpoint);
      const text = reasoning ? JSON.stringify(part) : part.text;
      if (part.cachePoint) blocks.at(-1)!.isBreakpoint = true;
      else blocks.push({ role, text, reasoning, isBreakpoint, endsMessage: false });
    }
    if (blocks.length > 0) blocks.at(-1)!.endsMessage = true;
  }
  const format = body.response_format ?? body.text?.format ?? body.output_config ?? body.outputConfig;
  const effort = body.reasoning_effort ?? body.reasoning ?? body.additionalModelRequestFields;
  return {
    head: JSON.stringify([model, format, effort]),
    blocks,
    isImplicit: ["chat", "responses"].includes(protocol) && body.prompt_cache_options?.mode !== "explicit",
  };
}
