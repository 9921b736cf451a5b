import * as z from "zod";
import {
  AccountId,
  AccountIds,
  BaseUrl,
  CONNECTIONS,
  FOR_A_GATEWAY,
  ForgeHeaders,
  HEADERS,
  named,
  Paths,
  SECRET,
  Text,
} from "../settings.ts";

export const DEFAULT_URL = "https://gitlab.com";

export const GitLabSettings = z
  .object({
    token: named("GITLAB_TOKEN", Text, "A token with the `api` scope", {
      ...SECRET,
      replacedBy: "GITLAB_READ_TOKEN",
    }),
    readToken: named("GITLAB_READ_TOKEN", Text, "A `read_api` token, used wherever nothing is written", {
      ...SECRET,
      readers: ["review", "sweep"],
    }),
    accountId: named(
      "GITLAB_ACCOUNT_ID",
      AccountId.optional(),
      "The numeric id of the account behind `GITLAB_TOKEN`. Needed beside a read token.",
      { stored: "connection", readers: ["ingest", "review", "publish", "sweep"] },
    ),
    url: named("GITLAB_URL", BaseUrl.default(DEFAULT_URL), "May have a path prefix"),
    headers: named("GITLAB_CUSTOM_HEADERS", ForgeHeaders, FOR_A_GATEWAY, HEADERS),
    projects: named("GITLAB_PROJECTS", Paths, "The connected projects, for the sweep", CONNECTIONS),
    groups: named("GITLAB_GROUPS", Paths, "The connected groups, for the sweep", CONNECTIONS),
    formerAccountIds: named(
      "GITLAB_FORMER_ACCOUNT_IDS",
      AccountIds,
      "Numeric ids of accounts that Riffle once wrote as. A replaced project or group token is a new account.",
      CONNECTIONS,
    ),
    notesPerMinute: named("GITLAB_NOTES_PER_MINUTE", z.int().positive().optional(), "The pace of posts", {
      read: Number,
      fallback: "60 on GitLab.com, else 300",
    }),
  })
  .refine(
    ({ token, readToken, accountId }) => token || (readToken && accountId),
    "set GITLAB_TOKEN, or both GITLAB_READ_TOKEN and GITLAB_ACCOUNT_ID",
  );
export type GitLabSettings = z.output<typeof GitLabSettings>;
