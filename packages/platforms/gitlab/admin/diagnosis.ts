import {
  attempt,
  type Diagnosis,
  diagnoseDeliveries,
  diagnoseExpiry,
  fail,
  type GatedRepositories,
  hiddenHook,
  type Inspection,
  ok,
  warn,
} from "../../admin/diagnosis.ts";
import type { RepositoryRef } from "../../event.ts";
import { isRefusal } from "../../http/failure.ts";
import { DEVELOPER } from "../session.ts";
import type { GitLabSettings } from "../settings.ts";
import { diagnoseGate } from "./gate.ts";
import { type GitLabToken, openToken, type Scope, scopesOf } from "./token.ts";

const REPORTER = 20;
const NEEDS = {
  GITLAB_TOKEN: { scopes: ["api"], level: DEVELOPER, role: "Developer", flag: "--token-stdin" },
  GITLAB_READ_TOKEN: {
    scopes: ["read_api", "api"],
    level: REPORTER,
    role: "Reporter",
    flag: "--read-token-stdin",
  },
};

/** Whether each token has the scope and the role that its work takes, and when it expires. */
export async function diagnoseTokens(settings: GitLabSettings, setup: string): Promise<Diagnosis[]> {
  async function diagnose(tokenSetting: keyof typeof NEEDS, token: string | undefined) {
    if (!token) return [];
    const needs = NEEDS[tokenSetting];
    const replace = `Create a token with the ${needs.scopes[0]} scope, and run ${setup} ${needs.flag}.`;
    return attempt(tokenSetting, replace, async () => {
      const gitlab = openToken({ url: settings.url, headers: settings.headers, token, tokenSetting });
      const [{ login }, { scopes, expires_at }] = await Promise.all([gitlab.account(), gitlab.describe()]);
      if (!needs.scopes.some((scope) => scopes.includes(scope)))
        return [fail(tokenSetting, `its scopes are ${scopes.join(", ")}`, replace)];
      const roles = scopesOf(settings).map(async (scope) => {
        const subject = `Role of ${login} in ${scope.path}`;
        return (await gitlab.levelIn(scope)) >= needs.level
          ? ok(subject, `${needs.role} or higher`)
          : fail(
              subject,
              `below ${needs.role}`,
              `Give ${login} the ${needs.role} role in that ${scope.kind}.`,
            );
      });
      return [diagnoseExpiry(tokenSetting, expires_at, replace), ...(await Promise.all(roles))];
    });
  }
  return (
    await Promise.all([
      diagnose("GITLAB_TOKEN", settings.token),
      diagnose("GITLAB_READ_TOKEN", settings.readToken),
    ])
  ).flat();
}

export async function diagnoseGitLab(
  settings: GitLabSettings,
  inspection: Inspection,
  findGated: () => Promise<GatedRepositories>,
): Promise<Diagnosis[]> {
  const { url, headers, token, accountId, formerAccountIds } = settings;
  const { setup, adminToken, hookUrl } = inspection;
  const found = await diagnoseTokens(settings, setup);
  if (!token)
    return [
      ...found,
      fail("GITLAB_TOKEN", "not set, so nothing can be posted", `Run ${setup} --token-stdin.`),
    ];
  if (found.some(({ subject, state }) => subject === "GITLAB_TOKEN" && state === "fail")) return found;

  const own = openToken({ url, headers, token, tokenSetting: "GITLAB_TOKEN" });
  const { id } = await own.account();
  if (accountId && accountId !== id && !formerAccountIds.includes(id)) {
    found.push(fail("GITLAB_ACCOUNT_ID", `is ${accountId}, but the token belongs to ${id}`, `Run ${setup}.`));
  }
  const scopes = scopesOf(settings);
  if (scopes.length === 0)
    found.push(warn("GitLab hook", "no project or group is recorded", `Run ${setup} --project <path>.`));
  const admin = adminToken
    ? openToken({ url, headers, token: adminToken, tokenSetting: "GITLAB_ADMIN_TOKEN" })
    : own;
  let gated: RepositoryRef[] = [];
  const gates = await attempt("Gates", "Run doctor again once that is mended.", async () => {
    const search = await findGated();
    gated = search.gated;
    const unread = warn(
      "Gates",
      `not checked in ${search.unread} more projects`,
      "Where a gate is not in force, each review's summary says so.",
    );
    const each = await Promise.all(gated.map((project) => diagnoseGate(own, project)));
    return [...each.flat(), ...(search.unread > 0 ? [unread] : [])];
  });
  const hasGate = (scope: Scope) => gated.some(({ path }) => `${path}/`.startsWith(`${scope.path}/`));
  const hooks = hookUrl
    ? await Promise.all(scopes.map((scope) => diagnoseHook(admin, scope, hookUrl, setup, hasGate(scope))))
    : [];
  return [...found, ...hooks.flat(), ...gates];
}

async function diagnoseHook(
  gitlab: GitLabToken,
  scope: Scope,
  url: string,
  setup: string,
  hasGate: boolean,
): Promise<Diagnosis[]> {
  const subject = `GitLab hook on ${scope.path}`;
  try {
    const hook = await gitlab.findHook(scope, url);
    if (!hook?.merge_requests_events || !hook.note_events) {
      return [fail(subject, `none sends merge request and comment events to ${url}`, `Run ${setup}.`)];
    }
    const statuses = await gitlab.deliveries(scope, hook.id);
    return [
      hook.alert_status === "executable"
        ? ok(subject, `sends to ${url}`)
        : fail(
            subject,
            "GitLab has disabled it after failures",
            "Fix the cause, then press Test under Settings > Webhooks.",
          ),
      ...(hasGate && !hook.pipeline_events
        ? [
            fail(
              subject,
              "sends no pipeline events, so the gate is not in force on a new or re-run pipeline",
              `Run ${setup}.`,
            ),
          ]
        : []),
      ...(statuses ? [diagnoseDeliveries(`GitLab deliveries of ${scope.path}`, statuses, setup)] : []),
    ];
  } catch (error) {
    if (!isRefusal(error, 403)) throw error;
    return [hiddenHook(subject, "GITLAB_ADMIN_TOKEN")];
  }
}
