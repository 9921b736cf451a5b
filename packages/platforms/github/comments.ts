import type { Comment } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import type { Forge } from "../forge.ts";
import { unless } from "../http/failure.ts";
import { graphql } from "./graphql.ts";
import { pastPendingReview } from "./reviews.ts";
import type { Session } from "./session.ts";

type CommentWriter = Pick<Forge, "postComment" | "reply" | "editComment" | "deleteComment" | "setResolved">;

export function commentWriter(session: Session): CommentWriter {
  const { name, client } = session;

  /** Comments on the diff and in the conversation are separate resources. Ids stay text: they pass 2^53. */
  function routeOf({ id, url }: Comment) {
    return `/repos/{owner}/{repo}/${url.includes("#discussion_r") ? "pulls" : "issues"}/comments/${id}`;
  }

  return {
    async postComment(issue_number, body) {
      await client("comment").issues.createComment({ ...name, issue_number, body });
    },
    async reply(number, thread, body) {
      const route = `POST /repos/{owner}/{repo}/pulls/${number}/comments/${thread.comments[0]?.id}/replies`;
      await pastPendingReview(session, number, () => client("comment").request(route, { ...name, body }));
    },
    async editComment(_number, comment, body) {
      await client("comment").request(`PATCH ${routeOf(comment)}`, { ...name, body });
    },
    async deleteComment(_number, comment) {
      await unless([404], client("comment").request(`DELETE ${routeOf(comment)}`, name));
    },
    async setResolved(_number, { id }, resolved) {
      const field = resolved ? "resolveReviewThread" : "unresolveReviewThread";
      const mutation = `mutation ($id: ID!) { ${field}(input: { threadId: $id }) { thread { id } } }`;
      await graphql(client("resolve"), mutation, { id }, z.unknown());
    },
  };
}
