import * as z from "zod";

export const DEFAULT_GITHUB_API = "https://api.github.com";
export const DEFAULT_GITLAB = "https://gitlab.com";

const BaseUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ""));
const AccountId = z.string().regex(/^\d+$/, "expected a numeric account id");
const Secret = z.string().min(1);

/** Accounts that Riffle once wrote as. Their comments' markers stay trusted. */
const formerAccountIds = z.array(AccountId).default([]);

/** Paths on which `riffle setup` has made a hook. */
const connected = z.array(z.string()).default([]);

const GitHubSettings = z
  .object({
    apiUrl: BaseUrl.default(DEFAULT_GITHUB_API),
    appId: Secret.optional(),
    privateKey: Secret.optional(),
    token: Secret.optional(),
    formerAccountIds,
    /** Under a token. An App's installations say which repositories are connected. */
    repositories: connected,
  })
  .refine(
    ({ appId, privateKey, token }) => (appId || privateKey ? appId && privateKey : token),
    "set both GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or GITHUB_TOKEN",
  );
export type GitHubSettings = z.output<typeof GitHubSettings>;

const GitLabSettings = z
  .object({
    url: BaseUrl.default(DEFAULT_GITLAB),
    token: Secret.optional(),
    /** Used instead of `token` wherever nothing is written. */
    readToken: Secret.optional(),
    /** The account behind `token`, for a function that holds only `readToken`. */
    accountId: AccountId.optional(),
    formerAccountIds,
    projects: connected,
    groups: connected,
    /** GitLab's limit on new notes: by default 60 on GitLab.com and 300 elsewhere. */
    notesPerMinute: z.int().positive().optional(),
  })
  .refine(
    ({ token, readToken, accountId }) => token || (readToken && accountId),
    "set GITLAB_TOKEN, or both GITLAB_READ_TOKEN and GITLAB_ACCOUNT_ID",
  );
export type GitLabSettings = z.output<typeof GitLabSettings>;

export const ForgeSettings = z.object({
  github: GitHubSettings.optional(),
  gitlab: GitLabSettings.optional(),
  fetch: z.custom<typeof fetch>((value) => typeof value === "function").optional(),
});
export type ForgeSettings = z.input<typeof ForgeSettings>;
