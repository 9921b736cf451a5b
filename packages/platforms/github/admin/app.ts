import * as z from "zod";
import type { Hook } from "../../admin/forge-admin.ts";
import { NumericId, parseAnswer } from "../../http/answer.ts";
import { createClient, type GitHubAddress } from "../client.ts";
import { connectApp } from "../credentials.ts";
import { botIdOf } from "../own-account.ts";
import { webUrl } from "../settings.ts";

export interface AppCredentials extends GitHubAddress {
  appId: string;
  privateKey: string;
}

/** `issues` is what a subscription to comments takes, also on pull requests. `actions` is for jobs' logs. */
export const APP_PERMISSIONS = {
  metadata: "read",
  contents: "read",
  pull_requests: "write",
  issues: "read",
  checks: "write",
  merge_queues: "read",
  actions: "read",
};

export const CHANGE_EVENTS = [
  "pull_request",
  "issue_comment",
  "pull_request_review_comment",
  "pull_request_review_thread",
  "push",
];

/** The form that a browser posts to GitHub to register the App. */
export function manifestForm(
  app: { apiUrl: string; org?: string | undefined; name: string; hookUrl: string; resolvesThreads: boolean },
  redirectUrl: string,
) {
  const owner = app.org ? `/organizations/${encodeURIComponent(app.org)}` : "";
  const manifest = {
    name: app.name,
    url: new URL(app.hookUrl).origin,
    hook_attributes: { url: app.hookUrl, active: true },
    redirect_url: redirectUrl,
    public: false,
    default_permissions: { ...APP_PERMISSIONS, contents: app.resolvesThreads ? "write" : "read" },
    default_events: [...CHANGE_EVENTS, "check_run", "check_suite", "merge_group"],
  };
  return {
    action: `${webUrl(app.apiUrl)}${owner}/settings/apps/new`,
    manifest: JSON.stringify(manifest),
  };
}

const Conversion = z.object({ id: NumericId, pem: z.string(), webhook_secret: z.string().nullable() });

/** Works once for each code, within an hour. */
export async function convertManifest(server: GitHubAddress, code: string) {
  const { data } = await createClient(server).apps.createFromManifest({ code });
  const { id, pem, webhook_secret } = parseAnswer(Conversion, data);
  return { appId: id, privateKey: pem, webhookSecret: webhook_secret ?? undefined };
}

export const Grants = z.object({
  permissions: z.record(z.string(), z.string()),
  events: z.array(z.string()),
});
const App = Grants.extend({ slug: z.string(), html_url: z.string() });

export async function openApp(credentials: AppCredentials) {
  const { client, tokenFor } = connectApp(credentials, credentials.appId, credentials.privateKey);
  const app = parseAnswer(App, (await client.apps.getAuthenticated()).data);
  return {
    ...app,
    client,
    installUrl: `${app.html_url}/installations/new`,
    async setHook({ url, secret }: Hook) {
      // Octokit would take a parameter named `url` for the address of the request itself.
      await client.request("PATCH /app/hook/config", { data: { url, secret, content_type: "json" } });
    },
    /** The id of the bot user that comments for the App. Until it is installed, a server may refuse to tell. */
    async accountId() {
      const { data } = await client.apps.listInstallations({ per_page: 1 });
      const [installation] = parseAnswer(z.array(z.object({ id: z.int() })), data);
      const token = installation && tokenFor(installation.id, "list");
      return botIdOf(app.slug, createClient(credentials, token));
    },
  };
}
