import type { Account, Comment, Discussion, Thread } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import type { ForgeReader } from "../forge.ts";
import { parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { type Actor, type CommentNode, queryDiscussion } from "./discussion-query.ts";
import { GHOST, type Session, User } from "./session.ts";

const Reactions = z.array(z.object({ user: User }));

function originOf(first: CommentNode | undefined, line: number | null | undefined): Thread["origin"] {
  return first?.originalCommit ? { commit: first.originalCommit.oid, line: line ?? undefined } : undefined;
}

export function discussionReader(session: Session): Pick<ForgeReader, "readDiscussion" | "readReactions"> {
  function commentOf(node: CommentNode, ownId: string | undefined): Comment {
    const author = toAccount(node.author);
    const editable = node.viewerDidAuthor || author.id === ownId;
    const count = (content: string) =>
      node.reactionGroups?.find((group) => group.content === content)?.reactors.totalCount ?? 0;
    return {
      id: node.fullDatabaseId,
      body: node.body,
      author,
      own: editable || session.formerAccountIds.includes(author.id),
      editable,
      createdAt: node.createdAt,
      url: node.url,
      reactions: { up: count("THUMBS_UP"), down: count("THUMBS_DOWN") },
    };
  }

  async function readDiscussion(number: number): Promise<Discussion> {
    const nodes = await queryDiscussion(session, number);
    // GitHub does not promise `viewerDidAuthor` for an App's or a workflow's token, so a bot's id is compared too.
    const mayBeOwn = [...nodes.comments, ...nodes.threads.flatMap((thread) => thread.comments.nodes)].some(
      (node) => !node.viewerDidAuthor && toAccount(node.author).isBot,
    );
    const ownId = mayBeOwn ? await session.ownId() : undefined;
    const toComment = (node: CommentNode) => commentOf(node, ownId);
    const comments = nodes.comments.map(toComment);
    const threads = nodes.threads.map(({ id, isResolved, resolvedBy, comments, ...at }) => ({
      id,
      place: {
        path: at.path,
        side: at.diffSide === "LEFT" ? "old" : "new",
        line: at.line ?? at.originalLine ?? undefined,
        startLine: (at.line ? at.startLine : at.originalStartLine) ?? undefined,
        commit: at.line ? undefined : comments.nodes[0]?.originalCommit?.oid,
      } as const,
      origin: originOf(comments.nodes[0], at.originalLine),
      resolved: isResolved,
      resolvedBy: isResolved && resolvedBy ? toAccount(resolvedBy) : undefined,
      resolvedByPush: false,
      comments: comments.nodes.filter(({ state }) => state !== "PENDING").map(toComment),
    }));
    const written = [...comments, ...threads.flatMap((thread) => thread.comments)].filter(({ own }) => own);
    const ownIds = new Set([...session.formerAccountIds, ...written.map(({ author }) => author.id)]);
    return {
      comments,
      threads: threads
        .filter((thread) => thread.comments.length > 0)
        .map((thread): Thread => ({ ...thread, resolvedByUs: ownIds.has(thread.resolvedBy?.id ?? "") })),
    };
  }

  return {
    readDiscussion,
    // Asking who reacted to every comment would multiply the cost of the discussion's query.
    async readReactions(_number, { id, reactions = { up: 0, down: 0 } }) {
      if (reactions.down === 0) return { ...reactions, downBy: [] };
      const query = { ...session.name, comment_id: Number(id), content: "-1", per_page: 100 } as const;
      const answer = await unless(
        [404],
        session.client("read").reactions.listForPullRequestReviewComment(query),
      );
      return { ...reactions, downBy: parseAnswer(Reactions, answer?.data ?? []).map(({ user }) => user) };
    },
  };
}

/** GraphQL leaves out the `[bot]` that REST and people see, without which the name may be a stranger's. */
function toAccount(actor: Actor): Account {
  if (!actor) return GHOST;
  const isBot = actor.__typename === "Bot" || actor.login.endsWith("[bot]");
  const login = isBot ? actor.login.replace(/(\[bot\])?$/, "[bot]") : actor.login;
  return { id: actor.databaseId ?? GHOST.id, login, isBot };
}
