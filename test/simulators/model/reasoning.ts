import { createHash } from "node:crypto";
import { type Block, promptOf } from "./prompt.ts";
import type { ModelCall } from "./script.ts";

const hash = (...values: unknown[]) => createHash("sha256").update(JSON.stringify(values)).digest("base64");

/** A signature holds for one model, one text and, but for OpenAI's, all that stood before it. */
function signatureOf({ protocol, model }: ModelCall, before: Block[], thinking: string): string {
  const prefix = protocol === "responses" ? [] : before.map(({ role, text }) => [role, text]);
  return hash(model, prefix, thinking);
}

export const sign = (call: ModelCall, thinking: string) => signatureOf(call, promptOf(call).blocks, thinking);

/** Why the provider would answer 400 to this conversation, if it would. */
export function objectionTo(call: ModelCall): string | undefined {
  const { protocol, body } = call;
  const { blocks } = promptOf(call);
  for (const [at, { reasoning }] of blocks.entries()) {
    if (!reasoning) continue;
    const item = reasoning.reasoningContent?.reasoningText ?? reasoning;
    const thinking = item.thinking ?? item.text ?? item.content?.[0]?.text;
    if ((item.signature ?? item.encrypted_content) !== signatureOf(call, blocks.slice(0, at), thinking)) {
      return protocol === "responses"
        ? `The encrypted content for item ${item.id} could not be verified.`
        : `messages.${at}.content.0: Invalid \`signature\` in \`thinking\` block`;
    }
    if (protocol === "responses" && !body.input[body.input.indexOf(reasoning) + 1]?.id)
      return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
  }
  if (protocol === "chat" || protocol === "responses") return undefined;

  const breakpoints = blocks.filter(({ isBreakpoint }) => isBreakpoint).length;
  if (breakpoints > 4)
    return `A maximum of 4 blocks with cache_control may be provided. Found ${breakpoints}.`;
  if (blocks.some(({ text }) => !text.trim())) return "messages: text content blocks must be non-empty";
  const alternates = body.messages.every(({ role }, at) => role === (at % 2 ? "assistant" : "user"));
  return alternates ? undefined : 'messages: roles must alternate between "user" and "assistant"';
}
