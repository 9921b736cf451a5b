import * as z from "zod";
import { parseAnswer } from "./answer.ts";

const LOG_BYTES = 512 * 1024;
/** A cut can fall inside a private key, whose remaining lines the masking would not recognize. */
const LINES_AFTER_CUT = 200;

/** The end of a log, which can be hundreds of megabytes long. `onText` sees all of it go by. */
export async function tailOf(body: unknown, onText?: (text: string) => void): Promise<string> {
  const stream: ReadableStream = parseAnswer(z.instanceof(ReadableStream), body);
  let tail = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    onText?.(tail.slice(-100) + text);
    tail += text;
    if (tail.length > 2 * LOG_BYTES) tail = tail.slice(-LOG_BYTES);
  }
  return tail.length < LOG_BYTES
    ? tail
    : tail.slice(-LOG_BYTES).split("\n").slice(LINES_AFTER_CUT).join("\n");
}
