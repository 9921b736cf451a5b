import * as z from "zod";
import type { Hook } from "../../admin/forge-admin.ts";
import { RefusedError } from "../../forge.ts";
import { parseAnswer } from "../../http/answer.ts";
import { createClient, type GitHubAddress } from "../client.ts";
import { repositoryName } from "../credentials.ts";
import { User } from "../session.ts";
import { CHANGE_EVENTS } from "./app.ts";

const Hooks = z.array(
  z.object({
    id: z.int(),
    active: z.boolean(),
    events: z.array(z.string()),
    config: z.object({ url: z.string().optional() }),
  }),
);
const Repository = z.object({ permissions: z.object({ push: z.boolean() }).optional() });
export const Deliveries = z.array(z.object({ status_code: z.int() }));

export function openToken(server: GitHubAddress, token: string) {
  const client = createClient(server, async () => token);

  async function findHook(path: string, url: string) {
    const hooks = await client.paginate("GET /repos/{owner}/{repo}/hooks", {
      ...repositoryName(path),
      per_page: 100,
    });
    return parseAnswer(Hooks, hooks).find(({ config }) => config.url === url);
  }

  return {
    findHook,
    async describe() {
      const { data, headers } = await client.users.getAuthenticated();
      return {
        account: parseAnswer(User, data),
        expiresAt: headers["github-authentication-token-expiration"]?.toString(),
      };
    },
    async mayPush(path: string) {
      return (
        parseAnswer(Repository, (await client.repos.get(repositoryName(path))).data).permissions?.push !==
        false
      );
    },
    /** A token does not tell its permissions, so each is tried. */
    async lacksOn(path: string): Promise<string[]> {
      const query = { ...repositoryName(path), per_page: 1 };
      const tries = Object.entries<Promise<unknown>>({
        "issues: read (linked issues)": client.issues.listForRepo(query),
        "checks: read (CI results)": client.checks.listForRef({ ...query, ref: "HEAD" }),
        "actions: read (logs of failed jobs)": client.actions.listWorkflowRunsForRepo(query),
      }).map(([name, call]) =>
        call.then(
          () => [],
          (error: unknown) => {
            // Any other refusal is about the repository, which may be empty or have its issues turned off.
            if (!(error instanceof RefusedError)) throw error;
            return error.status === 403 ? [name] : [];
          },
        ),
      );
      return (await Promise.all(tries)).flat();
    },
    async setHook(path: string, { url, secret }: Hook) {
      const events = [...CHANGE_EVENTS, "merge_group"];
      const fields = {
        ...repositoryName(path),
        active: true,
        events,
        config: { url, secret, content_type: "json" },
      };
      const hook = await findHook(path, url);
      await (hook
        ? client.repos.updateWebhook({ ...fields, hook_id: hook.id })
        : client.repos.createWebhook(fields));
      return hook ? "updated" : "created";
    },
    async deliveries(path: string, hook_id: number) {
      const { data } = await client.repos.listWebhookDeliveries({
        ...repositoryName(path),
        hook_id,
        per_page: 50,
      });
      return parseAnswer(Deliveries, data).map(({ status_code }) => status_code);
    },
  };
}
