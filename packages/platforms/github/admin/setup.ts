import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import {
  type Connection,
  eachHook,
  type ForgeAdmin,
  forgeAddress,
  gatewayHeaders,
  type SetupTarget,
  withItems,
} from "../../admin/forge-admin.ts";
import { commaList } from "../../settings.ts";
import type { GitHubAddress } from "../client.ts";
import { DEFAULT_API, type GitHubSettings } from "../settings.ts";
import { convertManifest, openApp } from "./app.ts";
import { diagnoseGitHub } from "./diagnosis.ts";
import { awaitManifestCode } from "./manifest-flow.ts";
import { openToken } from "./token.ts";

export const admin: ForgeAdmin<GitHubSettings, Options> = {
  summary: "create a GitHub App, or connect an existing App or a token",
  flags: [
    ["--api-url <url>", "an Enterprise Server's API, as https://HOST/api/v3"],
    ["--org <login>", "the organization that will own the App; by default, you"],
    ["--name <name>", "the App's name"],
    ["--no-resolve", "leave out write access to contents, which resolving threads needs"],
    ["--port <number>", "the port of the local page that starts the App's creation"],
    ["--app-id <id>", "use an existing App"],
    ["--private-key-file <file>", "its private key, or a new key for the stored App"],
    ["--token-stdin", "use a token, read from standard input", "appId", "privateKeyFile"],
    ["--repo <owner/name...>", "with a token: the repositories to put a hook on"],
  ],
  setUp,
  diagnose: diagnoseGitHub,
};

interface Options {
  apiUrl?: string;
  org?: string;
  name?: string;
  resolve: boolean;
  port: number;
  appId?: string;
  privateKeyFile?: string;
  tokenStdin?: boolean;
  repo?: string[];
}

const ABOUT_RESOLVING = `GitHub lets an App resolve a thread only if it has write access to the repository's contents.
Riffle never pushes: it asks for that access for the one call that resolves. With --no-resolve the App
can only read contents, and Riffle edits a comment to say that it is fixed.
`;

async function setUp(target: SetupTarget, options: Options): Promise<Connection> {
  const { GITHUB_APP_ID, GITHUB_TOKEN, GITHUB_API_URL, GITHUB_CUSTOM_HEADERS } = target.environment;
  // A token that merely lies in the shell, as the GitHub command line's does, is no choice of token mode.
  const hasRepositories = options.repo || target.environment.GITHUB_REPOSITORIES;
  const staysWithToken = GITHUB_TOKEN && hasRepositories && !GITHUB_APP_ID && !options.appId;
  const storedUrl = GITHUB_API_URL || DEFAULT_API;
  const apiUrl = forgeAddress(options.apiUrl, storedUrl, {
    reusesCredentials:
      Boolean(GITHUB_APP_ID || staysWithToken) && !options.tokenStdin && !options.privateKeyFile,
  });
  const headers = gatewayHeaders("GITHUB_CUSTOM_HEADERS", GITHUB_CUSTOM_HEADERS, apiUrl, storedUrl);
  const server = { apiUrl, headers };
  if (options.tokenStdin || staysWithToken) return useToken(target, server, options);
  if (options.repo)
    throw new PermanentError("--repo goes with --token-stdin. An App covers what it is installed on.");
  return useApp(target, server, options);
}

async function createApp(target: SetupTarget, server: GitHubAddress, { org, name, resolve, port }: Options) {
  console.log(ABOUT_RESOLVING);
  // An App's name must be unique on its server.
  const app = {
    apiUrl: server.apiUrl,
    org,
    hookUrl: target.hookUrl,
    resolvesThreads: resolve,
    name: name ?? `Riffle ${randomBytes(3).toString("hex")}`,
  };
  const { appId, privateKey, webhookSecret } = await convertManifest(
    server,
    await awaitManifestCode(app, port),
  );
  const settings = {
    GITHUB_APP_ID: appId,
    GITHUB_PRIVATE_KEY: privateKey,
    GITHUB_WEBHOOK_SECRET: webhookSecret,
  };
  try {
    await target.save(settings);
  } catch (error) {
    const again = `${target.setup} --app-id ${appId} --private-key-file <file>`;
    throw new PermanentError(
      `${messageOf(error)} The App exists: generate a key in its settings, and run ${again}.`,
    );
  }
  return { appId, privateKey };
}

async function useApp(target: SetupTarget, server: GitHubAddress, options: Options): Promise<Connection> {
  const { environment } = target;
  const knownId = options.appId ?? environment.GITHUB_APP_ID;
  const knownKey = options.privateKeyFile
    ? await readFile(options.privateKeyFile, "utf8")
    : environment.GITHUB_PRIVATE_KEY;
  if (!knownId !== !knownKey)
    throw new PermanentError("An existing App takes both --app-id and --private-key-file.");
  const { appId, privateKey } =
    knownId && knownKey ? { appId: knownId, privateKey: knownKey } : await createApp(target, server, options);

  const app = await openApp({ ...server, appId, privateKey });
  const accountId = await app.accountId();
  if (!accountId)
    console.log(`Run this again once ${app.slug} is installed, to record its account for a later rotation.`);
  const settings = {
    GITHUB_APP_ID: appId,
    GITHUB_PRIVATE_KEY: privateKey,
    // Recorded now, because a revoked credential can no longer say whose it was.
    GITHUB_FORMER_ACCOUNT_IDS: withItems(environment.GITHUB_FORMER_ACCOUNT_IDS, accountId),
  };
  console.log(`Install ${app.slug} on the repositories that it should review: ${app.installUrl}`);
  return { settings, setHooks: app.setHook };
}

async function useToken(target: SetupTarget, server: GitHubAddress, options: Options): Promise<Connection> {
  const { environment } = target;
  const repositories = withItems(environment.GITHUB_REPOSITORIES, ...(options.repo ?? []));
  if (!repositories) throw new PermanentError("Name the repositories to connect, with --repo <owner/name>.");
  const token = (!options.tokenStdin && environment.GITHUB_TOKEN) || (await target.readToken("GitHub token"));
  const github = openToken(server, token);
  const { account } = await github.describe();
  for (const path of commaList(repositories)) {
    if (!(await github.mayPush(path)))
      throw new PermanentError(`Give ${account.login} the Write role in ${path}.`);
    for (const lacking of await github.lacksOn(path))
      console.log(`In ${path}, also give the token ${lacking}.`);
  }

  const settings = {
    GITHUB_TOKEN: token,
    GITHUB_APP_ID: undefined,
    GITHUB_PRIVATE_KEY: undefined,
    GITHUB_REPOSITORIES: repositories,
    GITHUB_FORMER_ACCOUNT_IDS: withItems(environment.GITHUB_FORMER_ACCOUNT_IDS, account.id),
  };
  const { setHook } = openToken(server, target.adminToken || token);
  const setHooks = eachHook(
    commaList(repositories),
    String,
    setHook,
    "an admin's token in GITHUB_ADMIN_TOKEN",
  );
  return { settings, setHooks };
}
