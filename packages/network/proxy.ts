import { PermanentError } from "@riffle/engine/errors";
import type { Dispatcher, EnvHttpProxyAgent } from "undici";

type Variables = Readonly<Record<string, string | undefined>>;

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** As in curl, the name in small letters comes first, and `host:port` means HTTP. */
function proxyUrl(variables: Variables, name: string): string {
  const text = (variables[name.toLowerCase()] || variables[name] || "").trim();
  const url = !text || text.includes("://") ? text : `http://${text}`;
  if (!url || (/^(https?|socks5):/i.test(url) && URL.canParse(url))) return url;
  // The value may hold a password.
  throw new PermanentError(
    `Fix ${name}: expected a URL such as http://user:password@host:3128, with special characters percent-encoded.`,
  );
}

/** `undefined` when every request goes direct. These are settings of the whole process, as for other programs. */
export function proxySettings(variables: Variables = process.env) {
  const exempt = (variables.no_proxy || variables.NO_PROXY || "").split(/[,\s]+/);
  if (exempt.includes("*")) return undefined;
  const [httpProxy, httpsProxy] = [proxyUrl(variables, "HTTP_PROXY"), proxyUrl(variables, "HTTPS_PROXY")];
  const proxy = httpProxy || httpsProxy;
  if (!proxy) return undefined;
  // A proxy on another machine cannot reach a model on this one, and must not be sent its prompts.
  if (!LOOPBACK.includes(new URL(proxy).hostname)) exempt.push(...LOOPBACK);
  return { httpProxy, httpsProxy, noProxy: exempt.join() };
}

async function createAgent(settings: EnvHttpProxyAgent.Options): Promise<Dispatcher> {
  const loaded = await import("undici");
  // In a bundle, a CommonJS module that is loaded late has only its default export.
  const undici = { ...loaded, ...loaded.default };
  // Proxies commonly allow a tunnel to port 443 only, so plain HTTP is forwarded instead.
  return new undici.EnvHttpProxyAgent({ ...settings, proxyTunnel: false });
}

const agents = new Map<string, Promise<Dispatcher>>();

/** What sends a request through the proxy or around it, if one is set. Only then is the library loaded. */
export function proxyDispatcher(): Promise<Dispatcher> | undefined {
  const settings = proxySettings();
  if (!settings) return undefined;
  const key = JSON.stringify(settings);
  const agent = agents.get(key) ?? createAgent(settings);
  agents.set(key, agent);
  return agent;
}

export async function proxiedFetch(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, Object.assign({ dispatcher: await proxyDispatcher() }, init));
}
