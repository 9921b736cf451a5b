import type { IntrospectionQuery } from "graphql";
import { canSee, visibleRepositories } from "../forge/accounts.ts";
import { shown } from "../forge/changes.ts";
import { connection, createExecutor, graphqlError, type Paging } from "../forge/graphql.ts";
import type { Call } from "../forge/http.ts";
import type { Change, Repository, Thread, Token, World } from "../forge/state.ts";
import { closedBy } from "../forge/surroundings.ts";
import {
  isOutdated,
  type Located,
  notesOf,
  presentLine,
  resolutionOf,
  setResolved,
} from "../forge/threads.ts";
import type { User } from "../simulator.ts";
import { denial, isAllowed } from "./access.ts";
import { commentUrl } from "./comment-shapes.ts";
import { objectResolver } from "./graphql-objects.ts";
import { restLogin, time } from "./shapes.ts";

const execute = createExecutor(async ({ buildClientSchema }) => {
  const { schema } = await import("@octokit/graphql-schema");
  return buildClientSchema(schema.json as IntrospectionQuery, { assumeValid: true });
});

function fail(type: string, message: string): never {
  throw graphqlError(type, message);
}

function paged<T>(items: T[], shape: (item: T) => unknown) {
  return (paging: Paging) => {
    const size =
      paging.first ??
      paging.last ??
      fail("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value");
    if (size > 100)
      fail("EXCESSIVE_PAGINATION", `Requesting ${size} records exceeds the limit of 100 records.`);
    return connection(items, paging, shape);
  };
}

const actor = (user: User) => ({
  __typename: user.bot ? "Bot" : "User",
  login: user.login,
  databaseId: user.id,
});

function root(world: World, token: Token) {
  function guard<T>(repository: Repository, name: string, level: "read" | "write", value: T): T {
    return isAllowed(token, repository, name, level) ? value : fail("FORBIDDEN", denial(token));
  }

  function commentNode(at: Located) {
    const { id, body, author, createdAt, updatedAt, reactions } = at.note;
    const group = (content: string, kind: string) => ({
      content,
      reactors: { totalCount: reactions.filter((each) => each.kind === kind).length },
    });
    return {
      id: `C_${id}`,
      databaseId: id,
      fullDatabaseId: String(id),
      body,
      url: commentUrl(world, at),
      state: "SUBMITTED",
      originalCommit: at.thread.anchor && { oid: at.thread.anchor.version.head },
      createdAt: time(createdAt),
      updatedAt: time(updatedAt),
      author: actor(author),
      viewerDidAuthor: author === token.user && !(author.bot && world.switches.hideAppViewer),
      reactionGroups: [group("THUMBS_UP", "+1"), group("THUMBS_DOWN", "-1")],
    };
  }

  function threadNode(change: Change, thread: Thread) {
    const anchor = thread.anchor!;
    const by = resolutionOf(thread)?.by;
    const isHidden = !by || (by.bot && world.switches.hideAppResolver);
    return {
      __typename: "PullRequestReviewThread",
      id: thread.id,
      path: anchor.path,
      line: () => presentLine(world, change, anchor),
      originalLine: anchor.line,
      startLine: () => anchor.startLine && presentLine(world, change, { ...anchor, line: anchor.startLine }),
      originalStartLine: anchor.startLine,
      diffSide: anchor.side === "new" ? "RIGHT" : "LEFT",
      subjectType: anchor.line ? "LINE" : "FILE",
      isResolved: Boolean(by),
      isOutdated: () => isOutdated(world, change, thread),
      resolvedBy: isHidden ? null : { ...actor(by), login: restLogin(by) },
      viewerCanResolve: !by && isAllowed(token, change.repository, "contents", "write"),
      comments: paged(thread.notes, (note) => commentNode({ change, thread, note })),
    };
  }

  const pullNode = (change: Change) => ({
    id: `PR_${change.id}`,
    number: change.number,
    headRefOid: shown(change).head,
    closingIssuesReferences: (paging: Paging) =>
      paged(
        closedBy(world, change).filter(
          ({ repository }) => canSee(repository, token) && isAllowed(token, repository, "issues", "read"),
        ),
        ({ repository, issue }) => ({ number: issue.number, repository: { databaseId: repository.id } }),
      )(paging),
    comments: paged(
      notesOf(change).filter(({ thread }) => !thread.anchor),
      commentNode,
    ),
    reviewThreads: paged(
      change.threads.filter(({ anchor }) => anchor),
      (thread) => threadNode(change, thread),
    ),
  });

  function findThread(id: string): [Change, Thread] {
    for (const repository of visibleRepositories(world, token)) {
      for (const change of repository.changes.values()) {
        const thread = change.threads.find((each) => each.id === id && each.anchor);
        if (thread) return guard(repository, "pull_requests", "read", [change, thread]);
      }
    }
    return fail("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
  }

  const resolver =
    (resolved: boolean) =>
    ({ input }: { input: { threadId: string } }) => {
      const [change, thread] = findThread(input.threadId);
      setResolved(world, change, guard(change.repository, "contents", "write", thread), resolved, token.user);
      return { clientMutationId: null, thread: threadNode(change, thread) };
    };

  return {
    viewer: { ...actor(token.user), login: restLogin(token.user) },
    node: ({ id }: { id: string }) => threadNode(...findThread(id)),
    resolveReviewThread: resolver(true),
    unresolveReviewThread: resolver(false),
    repository({ owner, name }: { owner: string; name: string }) {
      const repository = world.repositories.get(`${owner}/${name}`);
      if (!repository || !canSee(repository, token))
        fail("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`);
      const object = objectResolver(repository);
      return {
        databaseId: repository.id,
        object: (args: object) => guard(repository, "contents", "read", object)(args),
        issueOrPullRequest({ number }: { number: number }) {
          if (repository.changes.has(number)) return { __typename: "PullRequest" };
          const issue =
            repository.issues.find((each) => each.number === number) ??
            fail("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
          const url = `${world.site}/${repository.path}/issues/${number}`;
          return guard(repository, "issues", "read", { __typename: "Issue", ...issue, url });
        },
        pullRequest({ number }: { number: number }) {
          const change =
            repository.changes.get(number) ??
            fail("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${number}.`);
          return pullNode(guard(repository, "pull_requests", "read", change));
        },
      };
    },
  };
}

export const serveGraphql = (world: World) => async (c: Call) =>
  c.json(await execute(await c.req.json(), root(world, c.var.token)));
