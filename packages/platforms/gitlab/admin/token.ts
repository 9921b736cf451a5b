import {
  GroupHooks,
  GroupMembers,
  Groups,
  PersonalAccessTokens,
  ProjectHooks,
  ProjectMembers,
  Projects,
  Users,
} from "@gitbeaker/rest";
import * as z from "zod";
import type { Hook } from "../../admin/forge-admin.ts";
import { parseAnswer, readJson } from "../../http/answer.ts";
import { unless } from "../../http/failure.ts";
import { shareRequests } from "../../http/share-requests.ts";
import { createClient, type GitLabAddress } from "../client.ts";
import { User } from "../session.ts";
import { isSigningToken } from "../webhook.ts";

/** What a hook is put on. */
export interface Scope {
  kind: "project" | "group";
  path: string;
}

export function scopesOf({
  projects,
  groups,
}: {
  projects: readonly string[];
  groups: readonly string[];
}): Scope[] {
  return [
    ...projects.map((path): Scope => ({ kind: "project", path })),
    ...groups.map((path): Scope => ({ kind: "group", path })),
  ];
}

const Token = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });
const Member = z.object({ access_level: z.int() });
const Named = z.object({ path_with_namespace: z.string().optional(), full_path: z.string().optional() });
const Hooks = z.array(
  z.object({
    id: z.int(),
    url: z.string(),
    merge_requests_events: z.boolean(),
    note_events: z.boolean(),
    pipeline_events: z.boolean(),
    alert_status: z.string().default("executable"),
  }),
);
const Events = z.array(z.object({ response_status: z.union([z.string(), z.number()]).nullable() }));

export type GitLabToken = ReturnType<typeof openToken>;

export function openToken(address: GitLabAddress) {
  const { options, send } = createClient(address);
  const hooksOf = ({ kind }: Scope) =>
    kind === "project" ? new ProjectHooks(options) : new GroupHooks(options);
  const account = shareRequests(async () => parseAnswer(User, await new Users(options).showCurrentUser()));

  const findHook = async (scope: Scope, url: string) =>
    parseAnswer(Hooks, await hooksOf(scope).all(scope.path)).find((hook) => hook.url === url);

  return {
    options,
    account,
    findHook,
    describe: async () => parseAnswer(Token, await new PersonalAccessTokens(options).show()),

    /** The path as GitLab spells it, for one given as an id or in another letter case. */
    async pathOf({ kind, path }: Scope) {
      const named = parseAnswer(
        Named,
        await (kind === "project" ? new Projects(options).show(path) : new Groups(options).show(path)),
      );
      return named.path_with_namespace ?? named.full_path ?? path;
    },

    async levelIn({ kind, path }: Scope) {
      const members = kind === "project" ? new ProjectMembers(options) : new GroupMembers(options);
      const request = members.show(path, Number((await account()).id), { includeInherited: true });
      return parseAnswer(Member.optional(), await unless([404], request))?.access_level ?? 0;
    },

    async setHook(scope: Scope, { url, secret }: Hook) {
      const proof = isSigningToken(secret) ? { signingToken: secret, token: "" } : { token: secret };
      const fields = {
        ...proof,
        mergeRequestsEvents: true,
        noteEvents: true,
        pushEvents: true,
        pipelineEvents: true,
      };
      const hook = await findHook(scope, url);
      const hooks = hooksOf(scope);
      await (hook ? hooks.edit(scope.path, hook.id, url, fields) : hooks.add(scope.path, url, fields));
      return hook ? "updated" : "created";
    },

    /** Absent before GitLab 17.3. */
    async deliveries({ kind, path }: Scope, hookId: number) {
      const response = await unless(
        [404],
        send(`v4/${kind}s/${encodeURIComponent(path)}/hooks/${hookId}/events`, "read"),
      );
      return (
        response && (await readJson(Events, response)).map((event) => Number(event.response_status) || 0)
      );
    },
  };
}
