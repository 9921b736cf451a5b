import type { Reasoning } from "@riffle/engine/ports/model";
import type { Call } from "./wire.ts";

export interface Part {
  text: string;
  isBreakpoint: boolean;
}

export type Message =
  { role: "user"; parts: Part[] } | { role: "assistant"; text: string; reasoning: Reasoning | undefined };

/** Anthropic and Bedrock reject a fifth, and OpenAI writes no more than four. */
const MAX_BREAKPOINTS = 4;

/**
 * A request in the form that every protocol takes: roles alternate, no text is empty, and there are at most
 * four breakpoints. A turn is always one part, marked or not, so a longer request starts with the same bytes.
 */
export function conversationOf({ request, without }: Call): { system: Part; messages: Message[] } {
  const system = { text: request.system, isBreakpoint: false };
  const messages: Message[] = [];
  const marked: Part[] = [];
  let lastWritten: Part | undefined;
  for (const turn of request.turns) {
    if (turn.text.trim()) {
      const last = messages.at(-1);
      const part = { text: turn.text, isBreakpoint: false };
      if (turn.role === "assistant") {
        const reasoning = without.has("past-reasoning") ? undefined : turn.reasoning;
        messages.push({ role: "assistant", text: turn.text, reasoning });
        lastWritten = marked.at(-1);
      } else if (last?.role === "user") last.parts.push(part);
      else messages.push({ role: "user", parts: [part] });
    }
    // The mark of an empty turn falls on the text before it.
    const last = messages.at(-1);
    const end = last ? last.role === "user" && last.parts.at(-1) : system;
    if (turn.role === "user" && turn.cache && end) marked.push(end);
  }

  // Other conversations share the first two. The end of the previous request is kept as well, because a
  // provider looks back only some 20 blocks from a breakpoint for an earlier write.
  const wanted = new Set([marked.at(-1), lastWritten, marked[0], marked[1], ...marked.toReversed()]);
  const kept = [...wanted].filter((part) => part !== undefined).slice(0, MAX_BREAKPOINTS);
  if (!without.has("cache-breakpoint")) for (const part of kept) part.isBreakpoint = true;
  return { system, messages };
}
