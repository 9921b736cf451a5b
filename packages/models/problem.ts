import { messageOf, parseRetryAfter } from "@riffle/engine/errors";
import * as z from "zod";
import { ForeignAnswerError } from "./wire/body.ts";

/** A failed call, in the same terms for every provider. */
export interface Problem {
  kind:
    | "throttle"
    | "outage"
    | "quota"
    | "key"
    | "forbidden"
    | "overflow"
    | "filtered"
    | "not-found"
    | "foreign"
    | "rejected";
  status: number | undefined;
  /** The server's words. They may quote a key. */
  message: string;
  /** The request fields that the server points at, if it does. */
  fields: string;
  retryAfterMs: number | undefined;
}

const SdkError = z.object({
  status: z.number().optional(),
  // Naming `Headers` loads Node's HTTP client, which a review that calls no model can do without.
  headers: z.lazy(() => z.instanceof(Headers)).optional(),
  error: z.unknown().optional(),
});

/** Gemini words an ordinary throttle as an exceeded quota, so OpenAI's cases go by their codes. */
const QUOTA =
  /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)|billing_|credit balance is too low|specified (workspace )?api usage limits/i;
const OVERFLOW =
  /context[_ ](length|size|window|limit)|(prompt|input) is too long|input token count|too many input tokens|maximum model length|request_too_large|string_above_max_length/i;

/** The values under any of `keys`, however deeply a provider nests its error. */
function valuesOf(body: unknown, keys: string[]): string[] {
  if (!(body instanceof Object)) return [];
  return Object.entries(body).flatMap(([key, value]: [string, unknown]) => {
    const texts = [value].flat().filter((each) => typeof each === "string");
    if (keys.includes(key) && texts.length > 0) return texts.join(".");
    return key === "input" ? [] : valuesOf(value, keys);
  });
}

function causesOf(error: unknown): string[] {
  return [messageOf(error), ...(error instanceof Error && error.cause ? causesOf(error.cause) : [])];
}

export function problemOf(error: unknown): Problem {
  const { status, headers, error: body } = SdkError.safeParse(error).data ?? {};
  const words = body
    ? valuesOf({ error: body }, ["message", "Message", "msg", "detail", "error"])
    : causesOf(error);
  const message = words.join(" ");
  const codes = valuesOf(body, ["code", "type", "reason"]).join(" ");
  return {
    kind: error instanceof ForeignAnswerError ? "foreign" : kindOf(status, `${codes} ${message}`),
    status,
    message,
    fields: valuesOf(body, ["param", "loc"]).join(" "),
    retryAfterMs: waitOf(headers, valuesOf(body, ["retryDelay"])[0]),
  };
}

function kindOf(status: number | undefined, text: string): Problem["kind"] {
  if (status === 402 || QUOTA.test(text)) return "quota";
  // A request that is larger than a whole minute's allowance never passes, however long it waits.
  if (status === 429) return /request too large/i.test(text) ? "overflow" : "throttle";
  // llama.cpp reports an overflow as 400 or 500.
  if (status === 413 || OVERFLOW.test(text)) return "overflow";
  if (/content_filter|content_policy|invalid_prompt|content filtering/.test(text)) return "filtered";
  if (status === 401 || /api[_ ]key[_ ](invalid|not valid|expired)|valid api key/i.test(text)) return "key";
  if (status === undefined) {
    if (/credentials/i.test(text)) return "key";
    if (/throttlingException/.test(text)) return "throttle";
    return /invalid_request|validationException/.test(text) ? "rejected" : "outage";
  }
  if (status >= 500 || [408, 409, 424].includes(status)) return "outage";
  if (status === 403) return "forbidden";
  return status < 400 || status === 404 || status === 405 ? "not-found" : "rejected";
}

/** Gemini gives its wait in the body, as in `"17s"`. */
function waitOf(headers: Headers | undefined, delay = ""): number | undefined {
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    parseRetryAfter(headers?.get("retry-after") ?? ""),
    Number.parseFloat(delay) * 1000,
  ];
  return waits.find((wait) => wait !== undefined && wait >= 0);
}
