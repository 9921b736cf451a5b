import { createModels } from "@riffle/models/create";
import { ModelSettings } from "@riffle/models/settings";
import { afterAll, afterEach, vi } from "vitest";
import { startModelServer } from "../simulators/model.ts";

export const KEY = "dummy-key-123";
export const server = await startModelServer(() => "{}");
afterAll(server.close);
afterEach(() => {
  server.calls.length = 0;
  vi.unstubAllEnvs();
});

export const request = {
  purpose: "find" as const,
  system: "Review.",
  turns: [
    { role: "user", text: "The change.", cache: true },
    { role: "user", text: "The file." },
  ],
  schema: { name: "answer", json: { type: "object", properties: {} } },
  inputTokens: 10,
  maxOutputTokens: 16_000,
};

/** What is learned about a model is kept by name, so each test gets a new one. */
let serial = 0;
export function models({ name = "model", ...settings }: Record<string, unknown> = {}, overrides = {}) {
  return createModels(
    ModelSettings.parse({ name: `${name}-${serial++}`, baseUrl: server.url, apiKey: KEY, ...settings }),
    overrides,
  );
}
export const bedrock = {
  provider: "bedrock",
  region: "us-east-1",
  baseUrl: server.origin,
  apiKey: undefined,
};
export const failing = (status: number, body: unknown) => () => Response.json(body, { status });
export const sent = () => server.calls.at(-1)!;
