import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { withQueryOf } from "@riffle/network/base-url";
import { proxiedFetch } from "@riffle/network/proxy";
import { AmbiguousWriteError } from "../forge.ts";
import { failureOf, RateLimitError, UnreachableError } from "./failure.ts";

export interface Destination {
  name: string;
  url: string;
  /** The settings that an error message should point to. */
  urlSetting: string;
  tokenSetting: string;
  /** For a gateway. Like the token, they go to the configured host alone. */
  headers?: Record<string, string> | undefined;
  fetch?: typeof fetch | undefined;
}

/** `download` is a read whose body is left unread, and which may be redirected to a storage host. */
export type Intent = "read" | "write" | "download";
export type Send = (url: string, init: RequestInit, intent: Intent) => Promise<Response>;

const TIMEOUT_MS = { read: 60_000, write: 30_000, download: 600_000 };
const RETRY_PAUSES_MS = [200, 800];
const LONGEST_WAIT_MS = 10_000;
const MAX_REDIRECTS = 5;

/** Every request to a forge passes here. It returns a 2xx response or throws a classified error. */
export function createTransport(destination: Destination): Send {
  return async (url, init, intent) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await sendOnce(destination, url, init, intent);
      } catch (error) {
        const pause = RETRY_PAUSES_MS[attempt];
        if (pause === undefined || !(error instanceof RetryableError)) throw error;
        // A throttled write was refused outright, so sending it again cannot repeat it.
        if (intent === "write" && !(error instanceof RateLimitError)) throw error;
        const wait = error.retryAfterMs ?? pause;
        if (wait > LONGEST_WAIT_MS) throw error;
        await sleep(wait);
      }
    }
  };
}

async function sendOnce(destination: Destination, url: string, init: RequestInit, intent: Intent) {
  const call = `${init.method ?? "GET"} ${new URL(url).pathname}`;
  try {
    const response = await follow(destination, new URL(url), init, intent);
    if (!response.ok) throw await failureOf(destination, call, response, intent === "write");
    if (intent === "download" || !response.body) return response;
    // Octokit turns a body that breaks off into an empty answer, so it is read here, where that can fail.
    const buffered = new Response(await response.arrayBuffer(), response);
    return Object.defineProperty(buffered, "url", { value: url });
  } catch (error) {
    if (error instanceof RetryableError || error instanceof PermanentError) throw error;
    const reason = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const message = `${destination.name} did not answer ${call} (${reason}); its address is ${destination.urlSetting}`;
    if (intent === "write") throw new AmbiguousWriteError(message, { cause: error });
    throw new UnreachableError(message, destination, error);
  }
}

/** `fetch` would carry GitLab's token header to any host that a redirect names. */
async function follow(destination: Destination, first: URL, init: RequestInit, intent: Intent) {
  const home = new URL(destination.url).origin;
  const signal = AbortSignal.timeout(TIMEOUT_MS[intent]);
  const headers = { ...Object.fromEntries(new Headers(init.headers)), ...destination.headers };
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const isHome = url.origin === home;
    if (!isHome && (hops === 0 || intent !== "download")) {
      throw new PermanentError(
        `${destination.name} pointed to ${url.origin}, but requests go only to ${home}. Check ${destination.urlSetting}`,
      );
    }
    const response = await (destination.fetch ?? proxiedFetch)(
      isHome ? withQueryOf(destination.url, url) : url.href,
      {
        ...(isHome ? { ...init, headers } : {}),
        redirect: "manual",
        signal,
      },
    );
    const location = response.headers.get("location");
    if (!location || response.status < 300 || response.status > 399) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  throw new PermanentError(`${destination.name} keeps redirecting. Check ${destination.urlSetting}`);
}
