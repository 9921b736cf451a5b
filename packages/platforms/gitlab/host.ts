import { generateRateLimiterFn } from "@gitbeaker/requester-utils";
import { Projects, Users } from "@gitbeaker/rest";
import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import type { RepositoryRef } from "../event.ts";
import { ForbiddenError, type ForgeHost } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { type HostOptions, type Pace, patient, sparing } from "../http/pace.ts";
import { shareRequests } from "../http/share-requests.ts";
import { changeReader } from "./changes.ts";
import { createClient } from "./client.ts";
import { comparer } from "./compare.ts";
import { diffReader } from "./diff.ts";
import { discussionReader } from "./discussion.ts";
import { noteWriter } from "./notes.ts";
import { openRepository, treeLister } from "./repository.ts";
import { type Session, User } from "./session.ts";
import { DEFAULT_URL, type GitLabSettings } from "./settings.ts";
import { statusWriter } from "./status.ts";
import { surroundingsReader } from "./surroundings.ts";

const Project = z
  .object({ id: NumericId, path_with_namespace: z.string() })
  .transform(
    ({ id, path_with_namespace }): RepositoryRef => ({ forge: "gitlab", id, path: path_with_namespace }),
  );

export function connectGitLab(settings: GitLabSettings, { fetch, clock }: HostOptions): ForgeHost {
  const { url, headers, token, readToken, accountId, projects, groups } = settings;
  const writer = token
    ? createClient({ url, headers, token, tokenSetting: "GITLAB_TOKEN", fetch })
    : undefined;
  const readerToken = readToken ?? token;
  if (!readerToken) throw new PermanentError("set GITLAB_TOKEN");
  const tokenSetting = readToken ? "GITLAB_READ_TOKEN" : "GITLAB_TOKEN";
  const readerAt = (pace?: Pace) =>
    createClient({ url, headers, token: readerToken, tokenSetting, fetch }, pace);
  const reader = readerAt();

  const account = shareRequests(async () =>
    parseAnswer(User, await new Users((writer ?? reader).options).showCurrentUser()),
  );
  const ownId = async () => (!writer && accountId ? accountId : (await account()).id);
  // After a token was replaced by hand, the recorded account is a former one.
  const formerAccountIds = [...settings.formerAccountIds, ...(accountId ? [accountId] : [])];
  const awaitTurn = generateRateLimiterFn(settings.notesPerMinute ?? (url === DEFAULT_URL ? 60 : 300), 60);

  return {
    open(project, access) {
      const session: Session = {
        project,
        reader: access === "write" && writer ? writer : readerAt(clock && patient(clock)),
        writer() {
          if (access === "read") throw new ForbiddenError("this job may only read");
          if (!writer) throw new ForbiddenError("writing to GitLab needs GITLAB_TOKEN");
          return writer;
        },
        ownId,
        formerAccountIds,
        awaitTurn,
      };
      const list = treeLister(session);
      const compare = comparer(session);
      const changes = changeReader(session);
      return {
        ref: project,
        repository: openRepository(session, { ...session, reader: readerAt(sparing()) }, list, compare),
        ...changes,
        readDiff: diffReader(session, changes, list, compare),
        ...discussionReader(session),
        ...surroundingsReader(session, changes),
        ...noteWriter(session, changes),
        setCheck: statusWriter(session, changes),
      };
    },

    find: async (path) => parseAnswer(Project, await new Projects(reader.options).show(path)),

    async listRepositories(activeAfter) {
      // A person's or a group's token also sees projects that nobody has connected to Riffle.
      const { isBot, login } = await account();
      const seesOnlyItsOwn = isBot && !login.startsWith("group_");
      if (!seesOnlyItsOwn && projects.length + groups.length === 0) return [];
      const isConnected = ({ path }: RepositoryRef) =>
        seesOnlyItsOwn || projects.includes(path) || groups.some((group) => path.startsWith(`${group}/`));
      // GitLab moves a project's last activity at most once an hour.
      const lastActivityAfter = new Date(Math.max(0, activeAfter.getTime() - 3_600_000)).toISOString();
      const query = {
        membership: true,
        archived: false,
        simple: true,
        lastActivityAfter,
        perPage: 100,
      } as const;
      return parseAnswer(z.array(Project), await new Projects(reader.options).all(query)).filter(isConnected);
    },
  };
}
