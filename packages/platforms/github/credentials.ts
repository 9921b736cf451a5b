import { createPrivateKey } from "node:crypto";
import { createAppAuth } from "@octokit/auth-app";
import type { Octokit } from "@octokit/rest";
import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import { ForbiddenError } from "../forge.ts";
import { parseAnswer } from "../http/answer.ts";
import { isRefusal } from "../http/failure.ts";
import { createClient, type GitHubAddress, type TokenSource } from "./client.ts";

/** What each kind of call needs, and no more. Resolving a thread counts as writing contents. */
const GRANTS = {
  list: { metadata: "read" },
  read: { metadata: "read", contents: "read", pull_requests: "read" },
  issues: { metadata: "read", pull_requests: "read", issues: "read" },
  results: { metadata: "read", checks: "read" },
  logs: { metadata: "read", actions: "read" },
  comment: { metadata: "read", pull_requests: "write" },
  check: { metadata: "read", checks: "write" },
  resolve: { metadata: "read", pull_requests: "write", contents: "write" },
} as const;
export type Purpose = keyof typeof GRANTS;

export const writes = (purpose: Purpose) => Object.values<string>(GRANTS[purpose]).includes("write");

export interface GitHubApp {
  /** Authenticated as the App itself, which gives no access to any repository. */
  client: Octokit;
  installationOf(path: string): Promise<number>;
  tokenFor(installationId: number, purpose: Purpose, repositoryId?: string): TokenSource;
}

export function repositoryName(path: string): { owner: string; repo: string } {
  const [, owner, repo] = /^([\w-][\w.-]*)\/(?!\.\.?$)([\w.-]+)$/.exec(path) ?? [];
  if (!owner || !repo) throw new PermanentError(`expected a GitHub repository as owner/name, not "${path}"`);
  return { owner, repo };
}

/** Tokens stay cached in the returned object for as long as they are valid. */
export function connectApp(address: GitHubAddress, appId: string, pem: string): GitHubApp {
  // Asking for a token twice does no harm, so it may be retried like a read.
  const request = createClient(address).request.defaults({ request: { intent: "read" } });
  const auth = createAppAuth({ appId, privateKey: checkedKey(pem), request });
  const client = createClient(address, async () => (await auth({ type: "app" })).token);
  return {
    client,
    async installationOf(path) {
      const { data } = await client.apps.getRepoInstallation(repositoryName(path));
      return parseAnswer(z.object({ id: z.int() }), data).id;
    },
    tokenFor: (installationId, purpose, repositoryId) => async (refresh) => {
      const permissions = GRANTS[purpose];
      const narrowed = repositoryId ? { repositoryIds: [Number(repositoryId)] } : {};
      try {
        return (await auth({ type: "installation", installationId, permissions, refresh, ...narrowed }))
          .token;
      } catch (error) {
        if (!isRefusal(error, 422)) throw error;
        const needs = Object.entries(permissions).map((grant) => grant.join(": "));
        throw new ForbiddenError(
          `the App's installation must cover this repository, with ${needs.join(", ")}`,
        );
      }
    },
  };
}

function checkedKey(pem: string): string {
  try {
    return createPrivateKey(pem.replaceAll("\\n", "\n")).export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    throw new PermanentError("GITHUB_PRIVATE_KEY must hold the whole text of the App's .pem file");
  }
}
