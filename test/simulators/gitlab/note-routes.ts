import { Hono } from "hono";
import { canWrite, maintains, roleIn } from "../forge/accounts.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { Anchor, Thread, World } from "../forge/state.ts";
import {
  addNote,
  deleteNote,
  editNote,
  findNote,
  type Located,
  notesOf,
  react,
  setResolved,
  startThread,
} from "../forge/threads.ts";
import { parameters } from "./access.ts";
import { anchorAt } from "./positions.ts";
import { runQuickActions } from "./quick-actions.ts";
import { account, discussionShape, forbidden, noteShape, noteType, notFound } from "./shapes.ts";
import { emojiName } from "./webhooks.ts";

export function noteRoutes(world: World) {
  const routes = new Hono<Env>();
  const threadOf = (c: Call) =>
    c.var.change.threads.find(({ id }) => id === c.req.param("thread")) ?? notFound("Discussion");
  const located = (c: Call) => findNote([c.var.change], c.req.param("note")) ?? notFound();
  const lastNote = (c: Call, thread: Thread) =>
    c.json(noteShape(world, { change: c.var.change, thread, note: thread.notes.at(-1)! }), 201);

  /** Runs the body's quick actions. A body that holds nothing else makes no note. */
  async function noteOf(c: Call) {
    const { body } = await parameters(c);
    if (typeof body !== "string" || !body.trim()) refuse(400, { error: "body is missing" });
    if (body.length > 1_000_000) refuse(400, { message: '400 Bad request - Note {:note=>["is too long"]}' });
    const { change, token } = c.var;
    return {
      author: token.user,
      body: runQuickActions(world, change, body, token.user) || refuse(202, { commands_changes: {} }),
    };
  }

  function resolve(c: Call, thread: Thread, resolved: unknown, notes = thread.notes): void {
    const { change, repository, token } = c.var;
    if (resolved === undefined) refuse(400, { error: "resolved is missing" });
    if (!noteType(thread) || !(canWrite(repository, token.user) || change.author === token.user)) forbidden();
    setResolved(world, change, thread, String(resolved) === "true", token.user, notes);
  }

  function changeable(c: Call): Located {
    const { repository, token } = c.var;
    const at = located(c);
    return !at.note.system && (at.note.author === token.user || maintains(roleIn(repository, token.user)))
      ? at
      : forbidden();
  }

  routes.get("/discussions", (c) =>
    c.json(
      page(c, c.var.change.threads, 20, true).map((thread) => discussionShape(world, c.var.change, thread)),
    ),
  );
  routes.get("/discussions/:thread", (c) => c.json(discussionShape(world, c.var.change, threadOf(c))));
  routes.post("/discussions", async (c) => {
    const { position } = await parameters(c);
    const anchor: Anchor | string | undefined = position && anchorAt(world, c.var.change, position);
    if (typeof anchor === "string") refuse(400, { message: anchor });
    return c.json(
      discussionShape(world, c.var.change, startThread(world, c.var.change, await noteOf(c), anchor, true)),
      201,
    );
  });
  routes.put("/discussions/:thread", async (c) => {
    resolve(c, threadOf(c), (await parameters(c)).resolved);
    return c.json(discussionShape(world, c.var.change, threadOf(c)));
  });
  routes.post("/discussions/:thread/notes", async (c) => {
    addNote(world, c.var.change, threadOf(c), await noteOf(c));
    return lastNote(c, threadOf(c));
  });

  routes.get("/notes", (c) => {
    const notes = c.req.query("sort") === "asc" ? notesOf(c.var.change) : notesOf(c.var.change).reverse();
    return c.json(page(c, notes, 20, true).map((at) => noteShape(world, at)));
  });
  routes.post("/notes", async (c) => lastNote(c, startThread(world, c.var.change, await noteOf(c))));
  for (const path of ["/notes/:note", "/discussions/:thread/notes/:note"]) {
    routes.get(path, (c) => c.json(noteShape(world, located(c))));
    routes.put(path, async (c) => {
      const { body, resolved } = await parameters(c);
      if ((body === undefined) === (resolved === undefined))
        refuse(400, { error: "body, resolved: exactly one parameter must be provided" });
      if (body === undefined) resolve(c, located(c).thread, resolved, [located(c).note]);
      else editNote(world, changeable(c), (await noteOf(c)).body, c.var.token.user);
      return c.json(noteShape(world, located(c)));
    });
    routes.delete(path, (c) => {
      deleteNote(world, changeable(c), c.var.token.user);
      return c.body(null, 204);
    });
  }

  const award = ({ id, user, kind }: Located["note"]["reactions"][number]) => ({
    id,
    name: emojiName(kind),
    user: account(world, user),
  });
  routes.get("/notes/:note/award_emoji", (c) =>
    c.json(page(c, located(c).note.reactions, 20, true).map(award)),
  );
  routes.post("/notes/:note/award_emoji", async (c) =>
    c.json(award(react(world, located(c), (await parameters(c)).name, c.var.token.user)), 201),
  );
  return routes;
}
