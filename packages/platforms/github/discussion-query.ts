import * as z from "zod";
import { NumericId } from "../http/answer.ts";
import { graphql } from "./graphql.ts";
import type { Session } from "./session.ts";

const PAGE = "pageInfo { hasNextPage endCursor }";
const COMMENT = `fullDatabaseId body url createdAt viewerDidAuthor
  author { __typename login ... on User { databaseId } ... on Bot { databaseId } }
  reactionGroups { content reactors { totalCount } }`;

const DISCUSSION = `query ($owner: String!, $repo: String!, $number: Int!,
    $withComments: Boolean!, $comments: String, $withThreads: Boolean!, $threads: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      comments(first: 100, after: $comments) @include(if: $withComments) { ${PAGE} nodes { ${COMMENT} } }
      reviewThreads(first: 100, after: $threads) @include(if: $withThreads) {
        ${PAGE}
        nodes {
          id path diffSide line originalLine startLine originalStartLine
          isResolved resolvedBy { __typename login databaseId }
          comments(first: 20) { ${PAGE} nodes { state originalCommit { oid } ${COMMENT} } }
        }
      }
    }
  }
}`;

const REPLIES = `query ($id: ID!, $after: String) {
  node(id: $id) {
    ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${PAGE} nodes { state ${COMMENT} } } }
  }
}`;

function pageOf<T>(node: z.ZodType<T>) {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  return z.object({ pageInfo, nodes: z.array(node) });
}

const Actor = z
  .object({ __typename: z.string(), login: z.string(), databaseId: NumericId.nullish() })
  .nullable();
export type Actor = z.infer<typeof Actor>;

const CommentNode = z.object({
  fullDatabaseId: NumericId,
  body: z.string(),
  url: z.string(),
  createdAt: z.string(),
  viewerDidAuthor: z.boolean(),
  state: z.string().optional(),
  originalCommit: z.object({ oid: z.string() }).nullish(),
  author: Actor,
  reactionGroups: z
    .array(z.object({ content: z.string(), reactors: z.object({ totalCount: z.int() }) }))
    .nullable(),
});
export type CommentNode = z.infer<typeof CommentNode>;

const Comments = pageOf(CommentNode);
const ThreadNode = z.object({
  id: z.string(),
  path: z.string(),
  diffSide: z.string(),
  line: z.int().nullish(),
  originalLine: z.int().nullish(),
  startLine: z.int().nullish(),
  originalStartLine: z.int().nullish(),
  isResolved: z.boolean(),
  resolvedBy: Actor,
  comments: Comments,
});
const Replies = z.object({ node: z.object({ comments: Comments }) });
const Answer = z.object({
  repository: z.object({
    pullRequest: z.object({ comments: Comments.optional(), reviewThreads: pageOf(ThreadNode).optional() }),
  }),
});

/** One request, unless there are over 100 threads, 100 comments, or 20 comments in a thread. */
export async function queryDiscussion({ name, client }: Session, number: number) {
  const comments: CommentNode[] = [];
  const threads: z.infer<typeof ThreadNode>[] = [];
  let cursors: Record<string, string | boolean | null> = { withComments: true, withThreads: true };
  while (cursors.withComments || cursors.withThreads) {
    const answer = await graphql(client("read"), DISCUSSION, { ...name, number, ...cursors }, Answer);
    const page = answer.repository.pullRequest;
    comments.push(...(page.comments?.nodes ?? []));
    threads.push(...(page.reviewThreads?.nodes ?? []));
    cursors = {
      withComments: page.comments?.pageInfo.hasNextPage ?? false,
      comments: page.comments?.pageInfo.endCursor ?? null,
      withThreads: page.reviewThreads?.pageInfo.hasNextPage ?? false,
      threads: page.reviewThreads?.pageInfo.endCursor ?? null,
    };
  }
  for (const { id, comments: replies } of threads) {
    while (replies.pageInfo.hasNextPage) {
      const { node } = await graphql(
        client("read"),
        REPLIES,
        { id, after: replies.pageInfo.endCursor },
        Replies,
      );
      replies.nodes.push(...node.comments.nodes);
      replies.pageInfo = node.comments.pageInfo;
    }
  }
  return { comments, threads };
}
