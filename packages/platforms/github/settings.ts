import { splitBaseUrl } from "@riffle/network/base-url";
import * as z from "zod";
import {
  AccountIds,
  BaseUrl,
  CONNECTION,
  CONNECTIONS,
  FOR_A_GATEWAY,
  ForgeHeaders,
  HEADERS,
  named,
  Paths,
  SECRET,
  Text,
} from "../settings.ts";

export const DEFAULT_API = "https://api.github.com";

/** github.com and GHE.com serve the API from `api.`; Enterprise Server from `/api/v3`. */
export function webUrl(apiUrl = DEFAULT_API): string {
  const { base } = splitBaseUrl(apiUrl);
  return base.endsWith("/api/v3") ? base.slice(0, -"/api/v3".length) : base.replace("://api.", "://");
}

export const GitHubSettings = z
  .object({
    appId: named("GITHUB_APP_ID", Text, "The App's id", CONNECTION),
    privateKey: named("GITHUB_PRIVATE_KEY", Text, "The App's key, as PEM text", SECRET),
    token: named("GITHUB_TOKEN", Text, "Used when there is no App", SECRET),
    apiUrl: named("GITHUB_API_URL", BaseUrl.default(DEFAULT_API), "Enterprise Server: `https://HOST/api/v3`"),
    headers: named("GITHUB_CUSTOM_HEADERS", ForgeHeaders, FOR_A_GATEWAY, HEADERS),
    repositories: named("GITHUB_REPOSITORIES", Paths, "With a token: what the sweep looks at", CONNECTIONS),
    formerAccountIds: named(
      "GITHUB_FORMER_ACCOUNT_IDS",
      AccountIds,
      "Numeric ids of accounts that Riffle once wrote as. Their comments still count as its own.",
      CONNECTIONS,
    ),
  })
  .refine(
    ({ appId, privateKey, token }) => (appId || privateKey ? appId && privateKey : token),
    "set both GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or GITHUB_TOKEN",
  );
export type GitHubSettings = z.output<typeof GitHubSettings>;
