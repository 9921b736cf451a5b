import { sign } from "node:crypto";
import type { Simulator } from "../simulators/simulator.ts";

/** Plain REST calls to a simulator, with a path below the API's root. */
export function caller(simulator: Simulator, token: string) {
  const root = simulator.forge === "github" ? simulator.url : `${simulator.url}/api/v4`;
  return async (method: string, path: string, body?: object) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await simulator.fetch(root + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
}

export function appJwt({ env }: Simulator, seconds = 300): string {
  const claims = { iss: env.GITHUB_APP_ID, exp: Math.floor(Date.now() / 1000) + seconds };
  const signed = [{ alg: "RS256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), env.GITHUB_PRIVATE_KEY!).toString("base64url")}`;
}

export async function installationCaller(simulator: Simulator, narrowing: object = {}) {
  const app = caller(simulator, appJwt(simulator));
  const [{ id }] = (await app("GET", "/app/installations")).body;
  return caller(
    simulator,
    (await app("POST", `/app/installations/${id}/access_tokens`, narrowing)).body.token,
  );
}

/** Lines 1 to 30, with some replaced. */
export const numbered = (changes: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, at) => changes[at + 1] ?? `line ${at + 1}\n`).join("");
