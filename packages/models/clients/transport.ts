import { splitBaseUrl } from "@riffle/network/base-url";
import { proxyDispatcher, proxySettings } from "@riffle/network/proxy";

/** How long a server may stay silent, as a reasoning model or a slow local one does. */
const SILENCE_MS = 20 * 60_000;

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's `fetch` gives up after 300 s of silence. This passes longer limits to the dispatcher that it would use. */
const patient = (proxy: Dispatcher | undefined): Dispatcher => ({
  dispatch(options, handler) {
    const dispatcher: Dispatcher = proxy ?? Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
    return dispatcher.dispatch({ ...options, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS }, handler);
  },
});

async function send(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  // A redirect would carry the code, and some key headers, to another host.
  const options: RequestInit = { ...init, redirect: "manual" };
  const response = await fetch(url, Object.assign(options, { dispatcher: patient(await proxyDispatcher()) }));
  if (response.ok) return response;

  // The SDKs keep only a body's `error` key, which Gemini's arrays and vLLM's flat errors lack.
  const text = await response.text();
  const error = await new Response(text).json().catch(() => ({ message: text }));
  const headers = new Headers(response.headers);
  for (const name of ["content-length", "content-encoding", "content-type"]) headers.delete(name);
  return Response.json({ error }, { status: response.status, headers });
}

/** The SDKs would retry an empty quota too, and log requests when an environment variable says so. */
const TRANSPORT = { fetch: send, maxRetries: 0, timeout: SILENCE_MS, logLevel: "off" } as const;

interface Address {
  url: string;
  /** Goes between the URL's own path and its query. */
  path?: string;
  /** `null` leaves out a header that the SDK would send. */
  headers: Record<string, string | null> | undefined;
}

type Options = typeof TRANSPORT & { baseURL: string; defaultQuery: Record<string, string> };

/** Makes a client of either vendor's SDK that sends to this address, with these headers and no others. */
export function connect<Client extends object>(
  { url, path = "", headers }: Address,
  create: (options: Options) => Client,
): Client {
  // A mistake in these is told now: inside a request it would pass for an outage.
  proxySettings();
  const { base, query } = splitBaseUrl(url);
  const client = create({ ...TRANSPORT, baseURL: base + path, defaultQuery: query });
  // As an option, the SDK would merge the headers with the environment's, which may be meant for another server.
  Reflect.set(Object(Reflect.get(client, "_options")), "defaultHeaders", headers);
  return client;
}
