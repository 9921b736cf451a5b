/** How long a server may stay silent, as a reasoning model or a slow local one does. */
const SILENCE_MS = 20 * 60_000;

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's `fetch` gives up after 300 s of silence. This passes longer limits to the dispatcher that it would use. */
const patient: Dispatcher = {
  dispatch(options, handler) {
    const dispatcher: Dispatcher = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
    return dispatcher.dispatch({ ...options, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS }, handler);
  },
};

async function send(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  // A redirect would carry the code, and some key headers, to another host.
  const options: RequestInit = { ...init, redirect: "manual" };
  const response = await fetch(url, Object.assign(options, { dispatcher: patient }));
  if (response.ok) return response;

  // The SDKs keep only a body's `error` key, which Gemini's arrays and vLLM's flat errors lack.
  const text = await response.text();
  const error = await new Response(text).json().catch(() => ({ message: text }));
  const headers = new Headers(response.headers);
  for (const name of ["content-length", "content-encoding", "content-type"]) headers.delete(name);
  return Response.json({ error }, { status: response.status, headers });
}

/** The SDKs would retry an empty quota too, and log requests when an environment variable says so. */
export const TRANSPORT = { fetch: send, maxRetries: 0, timeout: SILENCE_MS, logLevel: "off" } as const;
