import type { Account, Comment, Discussion, Thread } from "@riffle/engine/lifecycle/discussion";
import type { ForgeReader } from "../forge.ts";
import { type Actor, type CommentNode, queryDiscussion } from "./discussion-query.ts";
import { GHOST, type Session } from "./session.ts";

export function discussionReader(session: Session): Pick<ForgeReader, "readDiscussion" | "readReactions"> {
  // `viewerDidAuthor` works for an App, a personal token and an Actions token, which may not ask `/user`.
  function toComment(node: CommentNode): Comment {
    const author = toAccount(node.author);
    const count = (content: string) =>
      node.reactionGroups?.find((group) => group.content === content)?.reactors.totalCount ?? 0;
    return {
      id: node.fullDatabaseId,
      body: node.body,
      author,
      own: node.viewerDidAuthor || session.formerAccountIds.includes(author.id),
      editable: node.viewerDidAuthor,
      createdAt: node.createdAt,
      url: node.url,
      reactions: { up: count("THUMBS_UP"), down: count("THUMBS_DOWN") },
    };
  }

  async function readDiscussion(number: number): Promise<Discussion> {
    const nodes = await queryDiscussion(session, number);
    const comments = nodes.comments.map(toComment);
    const threads = nodes.threads.map(({ id, isResolved, resolvedBy, comments }) => ({
      id,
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
    readReactions: async (_number, comment) => comment.reactions ?? { up: 0, down: 0 },
  };
}

/** GraphQL leaves out the `[bot]` that REST and people see, without which the name may be a stranger's. */
function toAccount(actor: Actor): Account {
  if (!actor) return GHOST;
  const isBot = actor.__typename === "Bot" || actor.login.endsWith("[bot]");
  const login = isBot ? actor.login.replace(/(\[bot\])?$/, "[bot]") : actor.login;
  return { id: actor.databaseId ?? GHOST.id, login, isBot };
}
