import type { Octokit } from "@octokit/rest";
import * as z from "zod";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { graphql } from "./graphql.ts";

const Viewer = z.object({ viewer: z.object({ databaseId: NumericId.nullable() }) });

/** The id of the bot user that comments for an App. Until the App is installed, a server may refuse to tell. */
export async function botIdOf(slug: string, client: Octokit): Promise<string | undefined> {
  const answer = await unless([401, 403, 404], client.users.getByUsername({ username: `${slug}[bot]` }));
  return answer && parseAnswer(z.object({ id: NumericId }), answer.data).id;
}

/** The id of the account that `client` writes as. Under an App, `app` is the client that signs as the App itself. */
export async function readOwnId(client: Octokit, app: Octokit | undefined): Promise<string | undefined> {
  if (app) {
    const { slug } = parseAnswer(z.object({ slug: z.string() }), (await app.apps.getAuthenticated()).data);
    return botIdOf(slug, client);
  }
  // A workflow's token may not ask `/user`.
  const answer = await unless([403, 404], graphql(client, "query { viewer { databaseId } }", {}, Viewer));
  return answer?.viewer.databaseId ?? undefined;
}
