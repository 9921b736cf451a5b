import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { convertManifest, openApp } from "@riffle/platforms/admin/github-app";
import { openToken } from "@riffle/platforms/admin/github-token";
import { webhookUrl } from "@riffle/platforms/admin/receiver";
import { DEFAULT_API } from "@riffle/platforms/github/settings";
import { commaList } from "@riffle/platforms/settings";
import { commandFor } from "./advice.ts";
import { eachHook } from "./each-hook.ts";
import { withItems } from "./list-setting.ts";
import { awaitManifestCode } from "./manifest-flow.ts";
import { forgeAddress, openTarget, type Target, type TargetOptions } from "./target.ts";
import { readToken } from "./token-input.ts";
import { connect, type RotationOptions } from "./webhook-secret.ts";

interface Options extends TargetOptions, RotationOptions {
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

export async function setUpGitHub(options: Options): Promise<void> {
  const target = await openTarget(options, { GITHUB_API_URL: options.apiUrl });
  const { GITHUB_APP_ID, GITHUB_TOKEN } = target.environment;
  // A token that merely lies in the shell, as the GitHub command line's does, is no choice of token mode.
  const hasRepositories = options.repo || target.environment.GITHUB_REPOSITORIES;
  const staysWithToken = GITHUB_TOKEN && hasRepositories && !GITHUB_APP_ID && !options.appId;
  const apiUrl = forgeAddress(options.apiUrl, target.environment.GITHUB_API_URL || DEFAULT_API, {
    reusesCredentials:
      Boolean(GITHUB_APP_ID || staysWithToken) && !options.tokenStdin && !options.privateKeyFile,
  });
  if (options.tokenStdin || staysWithToken) return useToken(target, apiUrl, options);
  if (options.repo)
    throw new PermanentError("--repo goes with --token-stdin. An App covers what it is installed on.");
  return useApp(target, apiUrl, options);
}

async function createApp(target: Target, apiUrl: string, { org, name, resolve, port }: Options) {
  console.log(ABOUT_RESOLVING);
  const hookUrl = webhookUrl(target.url, "github");
  // An App's name must be unique on its server.
  const app = {
    apiUrl,
    org,
    hookUrl,
    resolvesThreads: resolve,
    name: name ?? `Riffle ${randomBytes(3).toString("hex")}`,
  };
  const { appId, privateKey, webhookSecret } = await convertManifest(
    apiUrl,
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
    const again = commandFor(`setup github --app-id ${appId} --private-key-file <file>`, target.stage);
    throw new PermanentError(
      `${messageOf(error)} The App exists: generate a key in its settings, and run ${again}.`,
    );
  }
  return { appId, privateKey };
}

async function useApp(target: Target, apiUrl: string, options: Options): Promise<void> {
  const { environment } = target;
  const knownId = options.appId ?? environment.GITHUB_APP_ID;
  const knownKey = options.privateKeyFile
    ? await readFile(options.privateKeyFile, "utf8")
    : environment.GITHUB_PRIVATE_KEY;
  if (!knownId !== !knownKey)
    throw new PermanentError("An existing App takes both --app-id and --private-key-file.");
  const { appId, privateKey } =
    knownId && knownKey ? { appId: knownId, privateKey: knownKey } : await createApp(target, apiUrl, options);

  const app = await openApp({ apiUrl, appId, privateKey });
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
  await connect(target, { forge: "github", settings, setHooks: app.setHook }, options);
}

async function useToken(target: Target, apiUrl: string, options: Options): Promise<void> {
  const { environment } = target;
  const repositories = withItems(environment.GITHUB_REPOSITORIES, ...(options.repo ?? []));
  if (!repositories) throw new PermanentError("Name the repositories to connect, with --repo <owner/name>.");
  const token = (!options.tokenStdin && environment.GITHUB_TOKEN) || (await readToken("GitHub token"));
  const github = openToken(apiUrl, token);
  const { account } = await github.describe();
  for (const path of commaList(repositories)) {
    if (!(await github.mayPush(path)))
      throw new PermanentError(`Give ${account.login} the Write role in ${path}.`);
  }

  const settings = {
    GITHUB_TOKEN: token,
    GITHUB_APP_ID: undefined,
    GITHUB_PRIVATE_KEY: undefined,
    GITHUB_REPOSITORIES: repositories,
    GITHUB_FORMER_ACCOUNT_IDS: withItems(environment.GITHUB_FORMER_ACCOUNT_IDS, account.id),
  };
  const admin = openToken(apiUrl, process.env.GITHUB_ADMIN_TOKEN || token);
  const setHooks = eachHook(
    commaList(repositories),
    String,
    admin.setHook,
    "an admin's token in GITHUB_ADMIN_TOKEN",
  );
  await connect(target, { forge: "github", settings, setHooks }, options);
}
