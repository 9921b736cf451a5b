import { createHash } from "node:crypto";
import { entryAt, textAt } from "../git/commits.ts";
import { followLine } from "../git/lines.ts";
import type { User } from "../simulator.ts";
import { diffOf, latest } from "./changes.ts";
import type { Anchor, Change, Note, Thread, World } from "./state.ts";

/** Comment ids passed 32 bits on GitHub. */
const FIRST_NOTE_ID = 3_000_000_000;

export const sha1 = (text: string) => createHash("sha1").update(text).digest("hex");

type NewNote = Pick<Note, "author" | "body" | "review" | "system">;

export function startThread(
  world: World,
  change: Change,
  note: NewNote,
  anchor?: Anchor,
  resolvable = !!anchor,
): Thread {
  const serial = world.nextId();
  const id = world.forge === "github" ? `PRRT_${serial}` : sha1(String(serial));
  const thread: Thread = { id, anchor, resolvable, notes: [] };
  change.threads.push(thread);
  addNote(world, change, thread, note);
  return thread;
}

export function addNote(world: World, change: Change, thread: Thread, fields: NewNote): Note {
  const times = { createdAt: world.now(), updatedAt: world.now() };
  const note: Note = { ...fields, ...times, id: FIRST_NOTE_ID + world.nextId(), reactions: [], edits: 0 };
  const resolution = resolutionOf(thread);
  // GitLab saves a reply to a resolved thread as resolved by the reply's own author.
  if (resolution && !note.system)
    note.resolution =
      world.forge === "gitlab" ? { by: note.author, at: world.now(), byPush: false } : resolution;
  thread.notes.push(note);
  change.updatedAt = world.now();
  if (!note.system)
    world.announce({ type: "note", action: "created", change, thread, note, by: note.author });
  return note;
}

export interface Located {
  change: Change;
  thread: Thread;
  note: Note;
}

export const notesOf = (change: Change): Located[] =>
  change.threads
    .flatMap((thread) => thread.notes.map((note) => ({ change, thread, note })))
    .sort((a, b) => a.note.id - b.note.id);

export function findNote(changes: Iterable<Change>, id: string | undefined): Located | undefined {
  for (const change of changes) {
    for (const thread of change.threads) {
      const note = thread.notes.find((candidate) => candidate.id === Number(id));
      if (note) return { change, thread, note };
    }
  }
  return undefined;
}

export function editNote(world: World, at: Located, body: string, by: User): void {
  const before = at.note.body;
  Object.assign(at.note, { body, edits: at.note.edits + 1, updatedAt: world.now() });
  world.announce({ type: "note", action: "edited", ...at, before, by });
}

export function deleteNote(world: World, at: Located, by: User): void {
  world.announce({ type: "note", action: "deleted", ...at, by });
  at.thread.notes = at.thread.notes.filter((note) => note !== at.note);
  at.change.threads = at.change.threads.filter(
    (thread) => thread !== at.thread || thread.notes.some(({ system }) => !system),
  );
}

/** A thread is resolved when all of its written notes are. */
export function resolutionOf({ notes }: Thread): Note["resolution"] {
  const written = notes.filter(({ system }) => !system);
  return written.every(({ resolution }) => resolution) ? written[0]?.resolution : undefined;
}

/** A note that is resolved already keeps its resolver. */
export function resolveNotes(world: World, notes: Note[], by: User, byPush = false): void {
  for (const note of notes) if (!note.system) note.resolution ??= { by, at: world.now(), byPush };
}

export function setResolved(
  world: World,
  change: Change,
  thread: Thread,
  resolved: boolean,
  by: User,
  notes = thread.notes,
): void {
  const wasResolved = Boolean(resolutionOf(thread));
  if (resolved) resolveNotes(world, notes, by);
  else for (const note of notes) note.resolution = undefined;
  if (wasResolved === Boolean(resolutionOf(thread))) return;
  world.announce({ type: "thread", action: resolved ? "resolved" : "unresolved", change, thread, by });
}

export function react(world: World, at: Located, kind: string, by: User): Note["reactions"][number] {
  const given = at.note.reactions.find((reaction) => reaction.user === by && reaction.kind === kind);
  if (given) return given;
  at.note.reactions.push({ id: world.nextId(), user: by, kind });
  world.announce({ type: "reaction", ...at, by });
  return at.note.reactions.at(-1)!;
}

export function anchoredFile({ version, side, path, oldPath }: Anchor): [commit: string, path: string] {
  return side === "new" ? [version.head, path] : [version.base, oldPath];
}

/** The anchored line's number now. It has none once a push has changed that line. */
export function presentLine(world: World, change: Change, anchor: Anchor): number | undefined {
  const { objects } = change.repository;
  const [then, path] = anchoredFile(anchor);
  const now = anchor.side === "new" ? latest(change).head : latest(change).base;
  const { line } = anchor;
  if (then === now || line === undefined) return line;
  return objects.remember(`line ${then} ${now} ${line} ${path}`, () => {
    const entry =
      entryAt(objects, now, path) ??
      diffOf(world, change.repository, then, now).find((file) => file.oldPath === path)?.after;
    const text = entry && objects.get(entry.id)?.body.toString();
    return text === undefined ? undefined : followLine(textAt(objects, then, path) ?? "", text, line);
  });
}

export const isOutdated = (world: World, change: Change, { anchor }: Thread) =>
  anchor?.line !== undefined && presentLine(world, change, anchor) === undefined;
