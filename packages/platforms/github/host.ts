import type { Octokit } from "@octokit/rest";
import * as z from "zod";
import type { RepositoryRef } from "../event.ts";
import { ForbiddenError, type ForgeHost } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { type HostOptions, type Pace, patient, sparing } from "../http/pace.ts";
import { shareRequests } from "../http/share-requests.ts";
import { changeReader } from "./changes.ts";
import { checkWriter } from "./checks.ts";
import { createClient, type TokenSource } from "./client.ts";
import { commentWriter } from "./comments.ts";
import { comparer } from "./compare.ts";
import { connectApp, type Purpose, repositoryName, writes } from "./credentials.ts";
import { diffReader } from "./diff.ts";
import { discussionReader } from "./discussion.ts";
import { objectReader } from "./objects.ts";
import { readOwnId } from "./own-account.ts";
import { openRepository } from "./repository.ts";
import { reviewWriter } from "./reviews.ts";
import type { Session } from "./session.ts";
import type { GitHubSettings } from "./settings.ts";
import { surroundingsReader } from "./surroundings.ts";

const Listed = z.object({
  id: NumericId,
  full_name: z.string(),
  archived: z.boolean().optional(),
  pushed_at: z.string().nullish(),
  forks_count: z.number().optional(),
  open_issues_count: z.number().optional(),
});
const Installations = z.array(z.object({ id: z.int(), suspended_at: z.string().nullish() }));

export function connectGitHub(settings: GitHubSettings, { fetch, clock }: HostOptions): ForgeHost {
  const { appId, privateKey, token = "", formerAccountIds } = settings;
  const address = { ...settings, fetch };
  const app = appId && privateKey ? connectApp(address, appId, privateKey) : undefined;
  const plainToken: TokenSource = async () => token;
  const ownIds = new Map<string, Promise<string | undefined>>();

  function openSession(ref: RepositoryRef, access: "read" | "write", pace?: Pace): Session {
    const installation = shareRequests(async () => ref.installationId ?? app?.installationOf(ref.path));
    const clients = new Map<Purpose, Octokit>();
    const session: Session = {
      name: repositoryName(ref.path),
      appId,
      ownId: shareRequests(() => readOwnId(session.client("read"), app?.client), ownIds),
      formerAccountIds,
      client(purpose) {
        if (access === "read" && writes(purpose)) throw new ForbiddenError("this job may only read");
        const source: TokenSource = async (renew) => {
          const id = await installation();
          return app && id ? app.tokenFor(id, purpose, ref.id)(renew) : token;
        };
        const client = clients.get(purpose) ?? paced(createClient(address, source), pace);
        clients.set(purpose, client);
        return client;
      },
    };
    return session;
  }

  async function find(path: string): Promise<RepositoryRef> {
    const name = repositoryName(path);
    const installationId = await app?.installationOf(path);
    const source = app && installationId ? app.tokenFor(installationId, "list") : plainToken;
    const { id, full_name } = parseAnswer(Listed, (await createClient(address, source).repos.get(name)).data);
    return { forge: "github", id, path: full_name, installationId };
  }

  return {
    open(ref, access) {
      const session = openSession(ref, access, access === "read" ? clock && patient(clock) : undefined);
      const objects = objectReader(session);
      const compare = comparer(session);
      const changes = changeReader(session);
      return {
        ref,
        repository: openRepository(session, openSession(ref, "read", sparing()), objects, compare),
        ...changes,
        readDiff: diffReader(session, changes, objects, compare),
        ...discussionReader(session),
        ...surroundingsReader(session),
        ...commentWriter(session),
        postThreads: reviewWriter(session),
        setCheck: checkWriter(session),
      };
    },

    find,

    async listRepositories(activeAfter) {
      // A token sees all of its owner's repositories, whether or not anyone connected them to Riffle.
      if (!app)
        return (await Promise.all(settings.repositories.map((path) => unless([404], find(path))))).flatMap(
          (ref) => ref ?? [],
        );
      const installations = await app.client.paginate("GET /app/installations", { per_page: 100 });
      const refs: RepositoryRef[] = [];
      for (const { id: installationId, suspended_at } of parseAnswer(Installations, installations)) {
        if (suspended_at) continue;
        const client = createClient(address, app.tokenFor(installationId, "list"));
        const listed = await client.paginate("GET /installation/repositories", { per_page: 100 });
        for (const repository of parseAnswer(z.array(Listed), listed)) {
          if (!mayBeActive(repository, activeAfter)) continue;
          refs.push({ forge: "github", id: repository.id, path: repository.full_name, installationId });
        }
      }
      return refs;
    },
  };
}

function paced(client: Octokit, pace: Pace | undefined): Octokit {
  if (pace)
    client.hook.wrap("request", (request, options) =>
      pace(
        async () => request(options),
        ({ headers }, name) => headers[name],
      ),
    );
  return client;
}

const DAY_MS = 86_400_000;

/**
 * A push to a fork's pull request leaves `pushed_at` as it was, and so does the talk that follows any push. Open
 * pull requests count as issues.
 */
function mayBeActive(repository: z.infer<typeof Listed>, after: Date): boolean {
  const { archived, pushed_at, forks_count, open_issues_count } = repository;
  if (archived) return false;
  const quietMs = pushed_at ? after.getTime() - Date.parse(pushed_at) : 0;
  return quietMs <= 0 || (open_issues_count !== 0 && (forks_count !== 0 || quietMs < DAY_MS));
}
