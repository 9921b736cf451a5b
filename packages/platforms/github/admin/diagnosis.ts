import * as z from "zod";
import {
  attempt,
  type Diagnosis,
  diagnoseDeliveries,
  diagnoseExpiry,
  fail,
  hiddenHook,
  type Inspection,
  ok,
  warn,
} from "../../admin/diagnosis.ts";
import { parseAnswer } from "../../http/answer.ts";
import { isRefusal } from "../../http/failure.ts";
import type { GitHubSettings } from "../settings.ts";
import { APP_PERMISSIONS, type AppCredentials, CHANGE_EVENTS, Grants, openApp } from "./app.ts";
import { Deliveries, openToken } from "./token.ts";

const Installations = z.array(
  Grants.extend({
    account: z.object({ login: z.string().optional() }).nullable(),
    suspended_at: z.string().nullish(),
  }),
);

export function diagnoseGitHub(settings: GitHubSettings, inspection: Inspection): Promise<Diagnosis[]> {
  const { apiUrl, headers, appId, privateKey } = settings;
  const { setup } = inspection;
  if (!appId || !privateKey) {
    return attempt("GitHub token", `Run ${setup} --token-stdin with a new token.`, () =>
      diagnoseToken(settings, inspection),
    );
  }
  const fix = `Generate a private key in the App's settings, and run ${setup} --private-key-file <file>.`;
  return attempt("GitHub App", fix, () => diagnoseApp({ apiUrl, headers, appId, privateKey }, inspection));
}

async function diagnoseApp(credentials: AppCredentials, { hookUrl, setup }: Inspection) {
  const { client, slug, installUrl } = await openApp(credentials);
  const [listed, config, deliveries] = await Promise.all([
    client.paginate("GET /app/installations", { per_page: 100 }),
    client.apps.getWebhookConfigForApp(),
    client.apps.listWebhookDeliveries({ per_page: 50 }),
  ]);
  const installations = parseAnswer(Installations, listed);
  const { url } = parseAnswer(z.object({ url: z.string().optional() }), config.data);
  const statuses = parseAnswer(Deliveries, deliveries.data).map(({ status_code }) => status_code);
  return [
    installations.length > 0
      ? ok("GitHub App", slug)
      : fail("GitHub App", `${slug} is not installed`, `Open ${installUrl}`),
    ...installations.map(diagnoseInstallation),
    url && url === (hookUrl ?? url)
      ? ok("GitHub hook", `sends to ${url}`)
      : fail("GitHub hook", `sends to ${url || "nowhere"}`, `Run ${setup}.`),
    diagnoseDeliveries("GitHub deliveries", statuses, setup),
  ];
}

function diagnoseInstallation(installation: z.infer<typeof Installations>[number]): Diagnosis {
  const { permissions, events, account, suspended_at } = installation;
  const subject = `GitHub permissions on ${account?.login ?? "the enterprise"}`;
  if (suspended_at)
    return fail(subject, "the installation is suspended", "Unsuspend it in the account's settings.");
  const missing = [
    ...Object.entries(APP_PERMISSIONS)
      .filter(([name, level]) => permissions[name] !== level && permissions[name] !== "write")
      .map((grant) => grant.join(": ")),
    ...CHANGE_EVENTS.filter((event) => !events.includes(event)).map((event) => `the ${event} event`),
  ];
  if (missing.length === 0) {
    const resolving = permissions.contents === "write" ? "resolved" : "marked as fixed, not resolved";
    return ok(subject, `complete; fixed threads are ${resolving}`);
  }
  const isOptional = missing.every((name) => /^(checks|merge_queues|actions)/.test(name));
  const fix =
    "Add that under the App's Permissions & events, then have an owner accept it on the installation.";
  return (isOptional ? warn : fail)(subject, `missing ${missing.join(", ")}`, fix);
}

async function diagnoseToken(
  { apiUrl, headers, token = "", repositories }: GitHubSettings,
  { hookUrl, setup, adminToken }: Inspection,
) {
  const github = openToken({ apiUrl, headers }, token);
  const admin = openToken({ apiUrl, headers }, adminToken || token);
  const { account, expiresAt } = await github.describe();

  async function diagnoseRepository(path: string): Promise<Diagnosis[]> {
    const [mayPush, lacking] = await Promise.all([github.mayPush(path), github.lacksOn(path)]);
    const about = `GitHub access to ${path}`;
    const access = !mayPush
      ? fail(about, "read only", `Give ${account.login} the Write role.`)
      : lacking.length > 0
        ? warn(about, `missing ${lacking.join(", ")}`, "Give the token that, or reviews go without it.")
        : ok(about, "write");
    if (!hookUrl) return [access];
    const subject = `GitHub hook on ${path}`;
    try {
      const hook = await admin.findHook(path, hookUrl);
      const isWhole = hook?.active && CHANGE_EVENTS.every((event) => hook.events.includes(event));
      if (!isWhole) return [access, fail(subject, "missing, inactive or short of events", `Run ${setup}.`)];
      const deliveries = diagnoseDeliveries(
        `GitHub deliveries of ${path}`,
        await admin.deliveries(path, hook.id),
        setup,
      );
      return [access, ok(subject, `sends to ${hookUrl}`), deliveries];
    } catch (error) {
      if (!isRefusal(error, 403, 404)) throw error;
      return [access, hiddenHook(subject, "GITHUB_ADMIN_TOKEN")];
    }
  }

  const fix = `Give ${account.login} access to it.`;
  const checked = await Promise.all(
    repositories.map((path) => attempt(`GitHub access to ${path}`, fix, () => diagnoseRepository(path))),
  );
  return [
    diagnoseExpiry(
      `GitHub token of ${account.login}`,
      expiresAt,
      `Run ${setup} --token-stdin with a new token.`,
    ),
    ...(checked.length > 0
      ? checked.flat()
      : [warn("GitHub hook", "no repository is recorded", `Run ${setup} --repo <owner/name>.`)]),
  ];
}
