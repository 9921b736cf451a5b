import { Hono } from "hono";
import { canWrite } from "../forge/accounts.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { Review, World } from "../forge/state.ts";
import {
  addNote,
  deleteNote,
  editNote,
  findNote,
  type Located,
  notesOf,
  react,
  startThread,
} from "../forge/threads.ts";
import { need } from "./access.ts";
import { anchorAt, type Placement, versionAt } from "./anchors.ts";
import { commentShape, reviewShape } from "./comment-shapes.ts";
import { account, invalid, notFound } from "./shapes.ts";

const STATES: Record<string, string> = {
  COMMENT: "COMMENTED",
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
};

function checkedBody(body: unknown): string {
  if (typeof body !== "string" || !body.trim()) return invalid("Body can't be blank");
  return body.length > 65_536 && [...body].length > 65_536
    ? invalid("Body is too long (maximum is 65536 characters)")
    : body;
}

export function commentRoutes(world: World) {
  const routes = new Hono<Env>();
  const [reads, writes] = [need("pull_requests", "read"), need("pull_requests", "write")];
  const list = (c: Call, wanted: (at: Located) => unknown) =>
    c.json(page(c, notesOf(c.var.change).filter(wanted), 30).map((at) => commentShape(world, at)));
  const created = (c: Call, thread: Located["thread"]) =>
    c.json(commentShape(world, { change: c.var.change, thread, note: thread.notes.at(-1)! }), 201);
  const visibleReviews = (c: Call) =>
    c.var.change.reviews.filter(({ state, author }) => state !== "PENDING" || author === c.var.token.user);
  const reviewOf = (c: Call) =>
    visibleReviews(c).find(({ id }) => id === Number(c.req.param("id"))) ?? notFound();

  /** Every comment on the diff, even a reply, belongs to a review. */
  function addReview(c: Call, commit: string, state = "COMMENTED", body = ""): Review {
    const { change, token } = c.var;
    if (visibleReviews(c).some((review) => review.state === "PENDING"))
      invalid("User can only have one pending review per pull request");
    const review = { id: world.nextId(), author: token.user, body, state, commit, at: world.now() };
    change.reviews.push(review);
    if (state === "APPROVED") change.approvals.push(token.user);
    if (state !== "PENDING") world.announce({ type: "review", change, review, by: token.user });
    return review;
  }

  routes.get("/pulls/:number/reviews", reads, (c) =>
    c.json(page(c, visibleReviews(c), 30).map((review) => reviewShape(world, c.var.change, review))),
  );
  routes.get("/pulls/:number/reviews/:id/comments", reads, (c) => {
    const review = reviewOf(c);
    return list(c, ({ note }) => note.review === review);
  });
  routes.post("/pulls/:number/reviews", writes, async (c) => {
    const { change, token } = c.var;
    const { commit_id, event, body, comments = [] } = await c.req.json();
    const state = event === undefined ? "PENDING" : (STATES[event] ?? invalid("event is not valid"));
    if (body || (state === "COMMENTED" && comments.length === 0)) checkedBody(body);
    const version = versionAt(world, change, commit_id);
    const placed = comments.map((comment: Placement & { body: string }) => {
      if (comment.subject_type) invalid("Field is not defined on DraftPullRequestReviewThread: subjectType");
      return { body: checkedBody(comment.body), anchor: anchorAt(world, change, version, comment) };
    });
    const review = addReview(c, version.head, state, body);
    for (const { body, anchor } of state === "PENDING" ? [] : placed)
      startThread(world, change, { author: token.user, body, review }, anchor);
    return c.json(reviewShape(world, change, review));
  });
  routes.delete("/pulls/:number/reviews/:id", writes, (c) => {
    const review = reviewOf(c);
    if (review.state !== "PENDING") invalid("Can not delete a non-pending pull request review");
    c.var.change.reviews = c.var.change.reviews.filter((each) => each !== review);
    return c.json(reviewShape(world, c.var.change, review));
  });

  routes.get("/pulls/:number/comments", reads, (c) => list(c, ({ thread }) => thread.anchor));
  routes.post("/pulls/:number/comments", writes, async (c) => {
    const { change, token } = c.var;
    const comment = await c.req.json();
    const anchor = anchorAt(
      world,
      change,
      versionAt(world, change, comment.commit_id ?? invalid("commit_id is missing")),
      comment,
    );
    const note = {
      author: token.user,
      body: checkedBody(comment.body),
      review: addReview(c, anchor.version.head),
    };
    return created(c, startThread(world, change, note, anchor));
  });
  routes.post("/pulls/:number/comments/:id/replies", writes, async (c) => {
    const { change, thread, note } = findNote([c.var.change], c.req.param("id")) ?? notFound();
    const { version } = thread.anchor ?? notFound();
    if (thread.notes[0] !== note) invalid("Replies to replies are not supported");
    const body = checkedBody((await c.req.json()).body);
    addNote(world, change, thread, { author: c.var.token.user, body, review: addReview(c, version.head) });
    return created(c, thread);
  });

  routes.get("/issues/:number/comments", reads, (c) => list(c, ({ thread }) => !thread.anchor));
  routes.post("/issues/:number/comments", writes, async (c) =>
    created(
      c,
      startThread(world, c.var.change, {
        author: c.var.token.user,
        body: checkedBody((await c.req.json()).body),
      }),
    ),
  );

  for (const kind of ["pulls", "issues"]) {
    const path = `/${kind}/comments/:id`;
    const located = (c: Call) => {
      const at = findNote(c.var.repository.changes.values(), c.req.param("id"));
      return at && Boolean(at.thread.anchor) === (kind === "pulls") ? at : notFound();
    };
    const changeable = (c: Call) => {
      const { user } = c.var.token;
      const at = located(c);
      return at.note.author === user || canWrite(c.var.repository, user)
        ? at
        : refuse(403, { message: "Must have write access" });
    };
    routes.get(path, reads, (c) => c.json(commentShape(world, located(c))));
    routes.patch(path, writes, async (c) => {
      editNote(world, changeable(c), checkedBody((await c.req.json()).body), c.var.token.user);
      return c.json(commentShape(world, located(c)));
    });
    routes.delete(path, writes, (c) => {
      deleteNote(world, changeable(c), c.var.token.user);
      return c.body(null, 204);
    });
    const reactionShape = ({ id, user, kind }: Located["note"]["reactions"][number]) => ({
      id,
      user: account(world, user),
      content: kind,
    });
    routes.get(`${path}/reactions`, reads, (c) =>
      c.json(
        page(
          c,
          located(c).note.reactions.filter(({ kind }) => kind === (c.req.query("content") ?? kind)),
          30,
        ).map(reactionShape),
      ),
    );
    routes.post(`${path}/reactions`, writes, async (c) =>
      c.json(reactionShape(react(world, located(c), (await c.req.json()).content, c.var.token.user)), 201),
    );
  }
  return routes;
}
