import { PermanentError } from "@riffle/engine/errors";
import { attempt } from "../../admin/diagnosis.ts";
import {
  type Connection,
  eachHook,
  type ForgeAdmin,
  forgeAddress,
  gatewayHeaders,
  type SetupTarget,
  withItems,
} from "../../admin/forge-admin.ts";
import { unless } from "../../http/failure.ts";
import { commaList } from "../../settings.ts";
import { DEFAULT_URL, type GitLabSettings } from "../settings.ts";
import { diagnoseGitLab, diagnoseTokens } from "./diagnosis.ts";
import { openToken, scopesOf } from "./token.ts";

export const admin: ForgeAdmin<GitLabSettings, Options> = {
  summary: "check a token, and create or update project and group hooks",
  flags: [
    ["--gitlab-url <url>", "a self-managed server, with its path prefix if it has one"],
    ["--project <path...>", "projects to put a hook on"],
    ["--group <path...>", "groups to put a hook on"],
    ["--token-stdin", "read a new token from standard input"],
    ["--read-token-stdin", "read the review function's read-only token instead", "tokenStdin"],
  ],
  setUp,
  diagnose: (settings, inspection, findGated) =>
    attempt("GitLab", `Run ${inspection.setup}.`, () => diagnoseGitLab(settings, inspection, findGated)),
};

interface Options {
  gitlabUrl?: string;
  project?: string[];
  group?: string[];
  tokenStdin?: boolean;
  readTokenStdin?: boolean;
}

const HOOK_NEEDS = "a Maintainer's token in GITLAB_ADMIN_TOKEN (for a group: an Owner's, on Premium)";

async function setUp(target: SetupTarget, options: Options): Promise<Connection> {
  const { environment, adminToken, readToken } = target;
  if (!options.project && !options.group && !environment.GITLAB_PROJECTS && !environment.GITLAB_GROUPS) {
    throw new PermanentError("Name what to connect, with --project <path> or --group <path>.");
  }
  const storedToken = options.tokenStdin ? undefined : environment.GITLAB_TOKEN;
  const storedUrl = environment.GITLAB_URL || DEFAULT_URL;
  const url = forgeAddress(options.gitlabUrl, storedUrl, {
    reusesCredentials: Boolean(storedToken || environment.GITLAB_READ_TOKEN),
  });
  const headers = gatewayHeaders("GITLAB_CUSTOM_HEADERS", environment.GITLAB_CUSTOM_HEADERS, url, storedUrl);
  const server = { url, headers };
  if (!storedToken && !options.tokenStdin && !process.stdin.isTTY) {
    throw new PermanentError("Pipe in a token with the api scope, and give --token-stdin.");
  }
  const token = storedToken || (await readToken("GitLab token with the api scope"));
  const readOnly = options.readTokenStdin
    ? await readToken("GitLab token with the read_api scope")
    : environment.GITLAB_READ_TOKEN;

  const gitlab = openToken({ ...server, token, tokenSetting: "GITLAB_TOKEN" });
  const { id: accountId } = await gitlab.account();
  const pathsOf = async (kind: "project" | "group", stored: string | undefined, given: string[] = []) =>
    commaList(withItems(stored, ...(await Promise.all(given.map((path) => gitlab.pathOf({ kind, path }))))));
  const projects = await pathsOf("project", environment.GITLAB_PROJECTS, options.project);
  const groups = await pathsOf("group", environment.GITLAB_GROUPS, options.group);

  const candidate = { ...server, token, readToken: readOnly, projects, groups, formerAccountIds: [] };
  const diagnoses = await diagnoseTokens(candidate, target.setup);
  target.print(diagnoses);
  if (diagnoses.some(({ state }) => state === "fail")) throw new PermanentError("Nothing was changed.");

  // A new project or group token is a new user, and the old one's comments must still count as Riffle's.
  const former =
    environment.GITLAB_ACCOUNT_ID || (await formerAccountOf(server, environment.GITLAB_TOKEN, options));
  const settings = {
    GITLAB_FORMER_ACCOUNT_IDS: withItems(
      environment.GITLAB_FORMER_ACCOUNT_IDS,
      former === accountId ? undefined : former,
    ),
    GITLAB_ACCOUNT_ID: accountId,
    GITLAB_TOKEN: token,
    GITLAB_READ_TOKEN: readOnly,
    GITLAB_PROJECTS: projects.join(","),
    GITLAB_GROUPS: groups.join(","),
  };
  const { setHook } = adminToken
    ? openToken({ ...server, token: adminToken, tokenSetting: "GITLAB_ADMIN_TOKEN" })
    : gitlab;
  const setHooks = eachHook(scopesOf({ projects, groups }), ({ path }) => path, setHook, HOOK_NEEDS);
  return { settings, setHooks };
}

/** For a token that was configured by hand, so that its account was never recorded. */
async function formerAccountOf(
  server: Pick<GitLabSettings, "url" | "headers">,
  token: string | undefined,
  { tokenStdin, gitlabUrl }: Options,
) {
  if (!token || !tokenStdin || gitlabUrl) return undefined;
  const account = await unless(
    [401],
    openToken({ ...server, token, tokenSetting: "GITLAB_TOKEN" }).account(),
  );
  if (!account)
    console.log(
      "The old token no longer works. If it was another user's, add that id to GITLAB_FORMER_ACCOUNT_IDS.",
    );
  return account?.id;
}
