import type { Octokit } from "@octokit/rest";
import type { Account } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import { NumericId } from "../http/answer.ts";
import type { Purpose } from "./credentials.ts";

/** One job's access to one repository. */
export interface Session {
  name: { owner: string; repo: string };
  client(purpose: Purpose): Octokit;
  /** Absent under a token. */
  appId: string | undefined;
  /** The id of the account that Riffle writes as, if GitHub tells. It is asked once a process. */
  ownId(): Promise<string | undefined>;
  formerAccountIds: readonly string[];
}

/** What GitHub shows in place of a deleted account. */
export const GHOST: Account = { id: "0", login: "ghost", isBot: false };

export const User = z
  .object({ id: NumericId, login: z.string(), type: z.string().optional() })
  .nullable()
  .transform(
    (user): Account => (user ? { id: user.id, login: user.login, isBot: user.type === "Bot" } : GHOST),
  );
