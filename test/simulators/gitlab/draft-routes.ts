import { Hono } from "hono";
import { type Call, type Env, refuse } from "../forge/http.ts";
import type { Draft, World } from "../forge/state.ts";
import { addNote, setResolved, startThread } from "../forge/threads.ts";
import { parameters } from "./access.ts";
import { anchorAt } from "./positions.ts";
import { runQuickActions } from "./quick-actions.ts";

export function draftRoutes(world: World) {
  const routes = new Hono<Env>();
  const mine = (c: Call) => c.var.change.drafts.filter(({ author }) => author === c.var.token.user);
  const shape = ({ id, author, body, position }: Draft) => ({
    id,
    author_id: author.id,
    note: body,
    position,
  });

  routes.get("/draft_notes", (c) => c.json(mine(c).map(shape)));
  routes.post("/draft_notes", async (c) => {
    const { note, position, in_reply_to_discussion_id: replyTo, resolve_discussion } = await parameters(c);
    const body = note ?? refuse(400, { error: "note is missing" });
    const draft = {
      id: world.nextId(),
      author: c.var.token.user,
      body,
      position,
      replyTo,
      resolve: String(resolve_discussion) === "true",
    };
    c.var.change.drafts.push(draft);
    return c.json(shape(draft), 201);
  });

  /** It publishes leftovers too, and drops a draft with a bad position without saying so. */
  routes.post("/draft_notes/bulk_publish", (c) => {
    const {
      change,
      token: { user: author },
    } = c.var;
    for (const draft of mine(c)) {
      const anchor = draft.position && anchorAt(world, change, draft.position);
      if (typeof anchor === "string") continue;
      const body = runQuickActions(world, change, draft.body, author);
      const thread = change.threads.find(({ id }) => id === draft.replyTo);
      if (body && thread) addNote(world, change, thread, { author, body });
      else if (body) startThread(world, change, { author, body }, anchor, true);
      if (thread) setResolved(world, change, thread, draft.resolve ?? false, author);
    }
    change.drafts = change.drafts.filter((draft) => draft.author !== author);
    return c.body(null, 204);
  });
  return routes;
}
