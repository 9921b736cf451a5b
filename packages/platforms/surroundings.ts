import type { Attachment, Surroundings } from "@riffle/engine/ports/surroundings";
import * as z from "zod";
import { parseAnswer } from "./http/answer.ts";

/** Who can read something, narrowest first. `internal` is everyone who can sign in to the organisation. */
export const AUDIENCES = ["private", "internal", "public"] as const;
export type Audience = (typeof AUDIENCES)[number];

/** Whether all of `readers` could read what is open to `audience`. */
export function isOpenTo(audience: Audience, readers: Audience): boolean {
  return AUDIENCES.indexOf(audience) >= AUDIENCES.indexOf(readers);
}

export interface IssueLink {
  /** Its id or its path. */
  repository: string;
  number: number;
}

/** Reads of what surrounds a change. */
export interface SurroundingReads {
  audienceOf(part: "changes" | "code" | "issues"): Promise<Audience>;
  /** The issues that the forge says the change closes. */
  listLinkedIssues(number: number): Promise<IssueLink[]>;
  /** Absent when the number is a pull request's. */
  readIssue(number: number): Promise<Pick<Attachment, "url" | "text"> | "confidential" | undefined>;
  /** The head's failed checks and its annotations, as far as the change's readers may see them. */
  readCi(change: { number: number; head: string }): Promise<Surroundings>;
}

/** Of each kind of CI result, no more are read. */
export const MAX_CHECKS = 10;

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
