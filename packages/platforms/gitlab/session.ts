import type { Account } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import type { RepositoryRef } from "../event.ts";
import { NumericId } from "../http/answer.ts";
import { isBotName } from "./bot-name.ts";
import type { GitLabClient } from "./client.ts";

/** One job's access to one project. */
export interface Session {
  project: RepositoryRef;
  reader: GitLabClient;
  /** Throws in a job that may only read. */
  writer(): GitLabClient;
  /** The id of the account that Riffle writes as. */
  ownId(): Promise<string>;
  formerAccountIds: readonly string[];
  /** Resolves when GitLab's limit on new notes allows one more. */
  awaitTurn(): Promise<unknown>;
}

export const DEVELOPER = 30;
export const MAINTAINER = 40;

export const User = z
  .object({ id: NumericId, username: z.string(), bot: z.boolean().nullish() })
  .transform(
    ({ id, username, bot }): Account => ({ id, login: username, isBot: bot || isBotName(username) }),
  );
