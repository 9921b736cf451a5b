import type { ModelCall, ReplyOptions } from "./script.ts";

type Failure = [status: number, code: string, message: string];

const OPENAI: Record<string, Failure> = {
  throttle: [429, "rate_limit_exceeded", "Rate limit reached for requests."],
  quota: [429, "insufficient_quota", "You exceeded your current quota."],
  overflow: [400, "context_length_exceeded", "Your input exceeds the context window of this model."],
  outage: [503, "server_error", "The server is overloaded."],
};

const ANTHROPIC: Record<string, Failure> = {
  throttle: [429, "rate_limit_error", "This request would exceed your rate limit."],
  quota: [400, "invalid_request_error", "Your credit balance is too low to access the API."],
  overflow: [400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"],
  outage: [529, "overloaded_error", "Overloaded"],
};

export function errorResponse(
  call: ModelCall,
  error: NonNullable<ReplyOptions["error"]>,
  retryAfterSeconds?: number,
): Response {
  const isAnthropic = call.protocol === "messages" || call.protocol === "converse";
  const param = typeof error === "string" ? null : error.rejects;
  const key = call.headers["x-api-key"] ?? call.headers.authorization;
  const [status, code, message]: Failure = param
    ? [
        400,
        "unsupported_parameter",
        isAnthropic
          ? `${param}: Extra inputs are not permitted`
          : `Unsupported parameter: '${param}' is not supported with this model.`,
      ]
    : ((isAnthropic ? ANTHROPIC : OPENAI)[String(error)] ?? [
        401,
        "invalid_api_key",
        `Incorrect API key provided: ${key}`,
      ]);
  return failureResponse(call, [status, code, message], param, retryAfterSeconds);
}

export function failureResponse(
  call: ModelCall,
  [status, code, message]: Failure,
  param: string | null = null,
  retryAfterSeconds?: number,
): Response {
  const body = call.path.startsWith("/model/")
    ? { message }
    : call.protocol === "messages"
      ? { type: "error", error: { type: code, message } }
      : { error: { code, message, param } };
  return Response.json(body, {
    status,
    headers: retryAfterSeconds === undefined ? {} : { "retry-after": String(retryAfterSeconds) },
  });
}
