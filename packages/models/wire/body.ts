import { RetryableError } from "@riffle/engine/errors";
import type * as z from "zod";

/** A server at the endpoint answered with something else than the protocol. */
export class ForeignAnswerError extends Error {}

export const brokenOff = () => new RetryableError("the answer broke off before its end");

export function parseAs<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new ForeignAnswerError(`an answer of another shape, at "${parsed.error.issues[0]?.path.join(".")}"`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw text.trimStart().startsWith("{")
      ? brokenOff()
      : new ForeignAnswerError("neither JSON nor an event stream");
  }
}

/** An error that came with status 200, in the shape that the SDKs give to theirs. */
export const embeddedError = (error: unknown) =>
  Object.assign(new Error("the answer held an error"), { error });

/**
 * A server whose parser misses the end of a model's thoughts files the answer under them, and sends no text.
 * Thoughts that do not end in an object stopped short of an answer, whatever drafts they hold.
 */
export function textOrThoughts(text: string, thoughts: string): string {
  return !text.trim() && /\}\s*(```)?$/.test(thoughts.trimEnd()) ? thoughts : text;
}

type ReadEvents = (response: Response, controller: AbortController) => AsyncIterable<unknown>;

/**
 * Requests ask for a stream, which keeps gateways from closing a long call, but simple servers answer with
 * plain JSON anyway, and not all label what they send. `events` is empty for JSON.
 */
export async function readBody(response: Response, readEvents: ReadEvents) {
  const text = (await response.text()).trim();
  const events: unknown[] = [];
  if (!text) throw brokenOff();
  if (text.startsWith("{")) {
    const json = parseJson(text);
    if (json instanceof Object && "error" in json && json.error) throw embeddedError(json.error);
    return { json, events, isDone: true };
  }
  if (!/^(data|event)?:/m.test(text)) throw new ForeignAnswerError("neither JSON nor an event stream");
  for await (const event of readEvents(new Response(`${text}\n\n`), new AbortController()))
    events.push(event);
  return { json: undefined, events, isDone: text.endsWith("[DONE]") };
}
