import type { Octokit } from "@octokit/rest";
import { RetryableError } from "@riffle/engine/errors";
import * as z from "zod";
import { AmbiguousWriteError, ForbiddenError, RefusedError } from "../forge.ts";
import { parseAnswer, readJson } from "../http/answer.ts";
import { RateLimitError, rateLimitWait } from "../http/failure.ts";

const Envelope = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).optional(),
});

/** GraphQL reports its failures inside a 200. */
export async function graphql<T>(
  octokit: Octokit,
  query: string,
  variables: Record<string, unknown>,
  schema: z.ZodType<T>,
): Promise<T> {
  const isWrite = query.startsWith("mutation");
  const { data: body, headers } = await octokit.request({
    method: "POST",
    url: "/graphql",
    baseUrl: octokit.request.endpoint.DEFAULTS.baseUrl.replace(/\/api\/v3$/, "/api"),
    data: JSON.stringify({ query, variables }),
    headers: { "content-type": "application/json" },
    // Octokit's parser looks for large integers in every string, which is slow on file contents.
    request: { intent: isWrite ? "write" : "read", parseSuccessResponseBody: false },
  });
  const { data, errors } = await readJson(Envelope, new Response(body));
  const [error] = errors ?? [];
  if (!error) return parseAnswer(schema, data);

  const message = `GitHub's GraphQL API answered: ${error.message}`;
  if (error.type?.startsWith("RATE_LIMIT")) {
    throw new RateLimitError(message, { retryAfterMs: rateLimitWait((name) => headers[name]?.toString()) });
  }
  if (error.type === "FORBIDDEN" || error.type === "INSUFFICIENT_SCOPES") throw new ForbiddenError(message);
  if (error.type === "NOT_FOUND") throw new RefusedError(message, 404);
  throw new (isWrite ? AmbiguousWriteError : RetryableError)(message);
}
