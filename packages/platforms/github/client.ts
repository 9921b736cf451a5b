import { Octokit } from "@octokit/rest";
import { splitBaseUrl } from "@riffle/network/base-url";
import { isRefusal } from "../http/failure.ts";
import { createTransport } from "../http/transport.ts";

export interface GitHubAddress {
  apiUrl: string;
  appId?: string | undefined;
  headers?: Record<string, string> | undefined;
  fetch?: typeof fetch | undefined;
}

/** Gives the token for the next request. `renew` is set after GitHub has turned the last one down. */
export type TokenSource = (renew: boolean) => Promise<string>;

const API_VERSION = "2022-11-28";
const quiet = { debug() {}, info() {}, warn() {}, error() {} };

export function createClient({ apiUrl, appId, headers, fetch }: GitHubAddress, token?: TokenSource): Octokit {
  const send = createTransport({
    name: "GitHub",
    url: apiUrl,
    urlSetting: "GITHUB_API_URL",
    tokenSetting: appId ? "the App (GITHUB_APP_ID, GITHUB_PRIVATE_KEY)" : "GITHUB_TOKEN",
    headers,
    fetch,
  });
  const octokit = new Octokit({ baseUrl: splitBaseUrl(apiUrl).base, userAgent: "riffle", log: quiet });

  octokit.hook.wrap("request", async (request, options) => {
    const intent = options.request.intent ?? (options.method === "GET" ? "read" : "write");
    options.request = {
      ...options.request,
      fetch: (url: string, init: RequestInit) => send(url, init, intent),
    };
    options.headers["x-github-api-version"] = API_VERSION;

    async function attempt(renew: boolean) {
      if (token) options.headers.authorization = `Bearer ${await token(renew)}`;
      try {
        const response = await request(options);
        response.headers.link &&= keepAddress(response.headers.link, response.url);
        return response;
      } catch (error) {
        // Octokit wraps whatever the transport throws.
        throw error instanceof Error && error.cause ? error.cause : error;
      }
    }

    return attempt(false).catch((error: unknown) => {
      if (appId && token && isRefusal(error, 401)) return attempt(true);
      throw error;
    });
  });
  return octokit;
}

/** Behind a proxy, a `Link` header names the server's inner address. Only its query is needed to turn the page. */
function keepAddress(link: string, requested: string): string {
  const address = requested.replace(/\?.*/, "");
  return link.replace(/<[^?>]*(?=\?)/g, () => `<${address}`);
}
