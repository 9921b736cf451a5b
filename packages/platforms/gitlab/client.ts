import { createRequesterFn, type ResponseBodyTypes } from "@gitbeaker/requester-utils";
import { splitBaseUrl } from "@riffle/network/base-url";
import * as z from "zod";
import { readJson } from "../http/answer.ts";
import { unpaced } from "../http/pace.ts";
import { createTransport, type Intent, type Send } from "../http/transport.ts";

export interface GitLabAddress {
  url: string;
  token: string;
  tokenSetting: string;
  headers?: Record<string, string> | undefined;
  fetch?: typeof fetch | undefined;
}

const Request = z.object({
  prefixUrl: z.string(),
  method: z.string(),
  headers: z.record(z.string(), z.string()),
  searchParams: z.string().optional(),
  body: z.string().optional(),
});

const Body = z.custom<ResponseBodyTypes>((body) => body instanceof Object, "expected JSON");

export type GitLabClient = ReturnType<typeof createClient>;

export function createClient(
  { url: address, token, tokenSetting, headers, fetch }: GitLabAddress,
  pace = unpaced,
) {
  const host = splitBaseUrl(address).base;
  const send = createTransport({
    name: "GitLab",
    url: address,
    urlSetting: "GITLAB_URL",
    tokenSetting,
    headers,
    fetch,
  });
  const transport: Send = (...request) =>
    pace(
      () => send(...request),
      ({ headers }, name) => headers.get(name),
    );

  // Gitbeaker's own requester repeats a POST ten times after a 502, and ignores Retry-After.
  const requesterFn = createRequesterFn(
    async (_resource, options) => options,
    async (endpoint, options) => {
      const { prefixUrl, searchParams, ...init } = Request.parse(options);
      const url = `${prefixUrl.replace(/\/$/, "")}/${endpoint}${searchParams ? `?${searchParams}` : ""}`;
      const response = await transport(url, init, init.method === "GET" ? "read" : "write");
      // Some writes are answered with no body.
      const body =
        init.method === "GET"
          ? await readJson(Body, response)
          : await readJson(Body, response).catch(() => null);
      return { body, status: response.status, headers: Object.fromEntries(response.headers) };
    },
  );

  return {
    host,
    /** For the constructor of any Gitbeaker resource. */
    options: { host, token, requesterFn, rateLimits: {}, queryTimeout: null },
    /** For what Gitbeaker cannot carry: GraphQL and raw bytes. */
    send(path: string, intent: Intent, json?: unknown): Promise<Response> {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const post = json === undefined ? {} : { method: "POST", body: JSON.stringify(json) };
      // GitLab takes the default mode, `cors`, for hotlinking, and answers 406 to an archive request.
      return transport(`${host}/api/${path}`, { headers, mode: "same-origin", ...post }, intent);
    },
  };
}
