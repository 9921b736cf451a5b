import { parseRetryAfter, RetryableError } from "@riffle/engine/errors";
import { clip } from "@riffle/engine/text/lines";
import { secretsOfHeaders } from "@riffle/network/headers";
import { AmbiguousWriteError, ForbiddenError, RefusedError } from "../forge.ts";

/** The forge gave no answer at all, so its address is at fault and not the token. */
export class UnreachableError extends RetryableError {
  readonly destination: { name: string; url: string; urlSetting: string };

  constructor(message: string, { name, url, urlSetting }: UnreachableError["destination"], cause: unknown) {
    super(message, { cause });
    this.destination = { name, url: new URL(url).origin, urlSetting };
  }
}

export class RateLimitError extends RetryableError {}

/** What GitHub asks for when it names no wait. */
const DEFAULT_WAIT_MS = 60_000;

export function rateLimitWait(header: (name: string) => string | null | undefined): number {
  const after = header("retry-after");
  if (after) return parseRetryAfter(after) ?? DEFAULT_WAIT_MS;
  const reset =
    header("x-ratelimit-remaining") === "0" ? header("x-ratelimit-reset") : header("ratelimit-reset");
  const wait = reset ? Number(reset) * 1000 - Date.now() + 1000 : Number.NaN;
  return Number.isFinite(wait) ? Math.max(wait, 0) : DEFAULT_WAIT_MS;
}

function isRateLimit({ status, headers }: Response, body: string): boolean {
  if (status === 422) return body.includes("was submitted too quickly");
  if (status !== 403) return status === 429;
  return (
    headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0" || /rate limit/i.test(body)
  );
}

export async function failureOf(
  forge: { name: string; tokenSetting: string; headers?: Record<string, string> | undefined },
  call: string,
  response: Response,
  isWrite: boolean,
): Promise<Error> {
  const { status } = response;
  // A gateway may quote the key that it turned down.
  const body = secretsOfHeaders(forge.headers ?? {}).reduce(
    (text, secret) => text.replaceAll(secret, "[masked]"),
    await response.text(),
  );
  const detail = response.headers.get("content-type")?.includes("json") ? `: ${clip(body, 400)}` : "";
  const message = `${forge.name} answered ${status} to ${call}${detail}`;
  if (isRateLimit(response, body)) {
    const retryAfterMs = rateLimitWait((name) => response.headers.get(name));
    return new RateLimitError(`${forge.name}'s rate limit was reached at ${call}`, { retryAfterMs });
  }
  if (status >= 500 || status === 408) return new (isWrite ? AmbiguousWriteError : RetryableError)(message);
  // A read conflicts with nothing: GitHub's 409 to one says that the repository is empty.
  if (status === 409 && isWrite) return new RetryableError(message);
  if (status === 403) return new ForbiddenError(`${message}. Check the permissions of ${forge.tokenSetting}`);
  if (status === 401)
    return new RefusedError(`${message}. Check ${forge.tokenSetting}: it may have expired`, 401);
  if (status === 404)
    return new RefusedError(`${message}. It is gone, or hidden from ${forge.tokenSetting}`, 404);
  return new RefusedError(message, status);
}

export function isRefusal(error: unknown, ...statuses: number[]): error is RefusedError {
  return error instanceof RefusedError && statuses.includes(error.status);
}

/** The call's answer, or `undefined` when the forge refuses it with one of these statuses. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isRefusal(error, ...statuses)) return undefined;
    throw error;
  }
}
