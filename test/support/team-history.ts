import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { World } from "./world.ts";

interface Written {
  shows: string;
  path: string;
  before: string;
}

interface History {
  conventions: Record<string, string>;
  rules: string;
  changes: {
    title: string;
    closed?: boolean;
    threads?: (Written & { by: string; says: string; reply?: string; after?: string })[];
    dismissed?: Written & { title: string; why: string };
  }[];
}

export const TEAM_HISTORY: History = parse(
  readFileSync(new URL("../fixtures/learn/history.yaml", import.meta.url), "utf8"),
);

/** Plays the history on the world's forge. Riffle itself reviews the changes in which a finding is dismissed. */
export async function playTeamHistory(world: World) {
  const repository = world.sim.createRepository({ files: { ".riffle/rules.md": TEAM_HISTORY.rules } });
  for (const { title, closed, threads = [], dismissed } of TEAM_HISTORY.changes) {
    const written = dismissed ? [dismissed] : threads;
    const files = Object.fromEntries(written.map(({ path, before }) => [path, `${before}\n`]));
    const change = repository.open({ title, files });
    if (dismissed) {
      world.defects = [{ quote: dismissed.before, title: dismissed.title, severity: "minor" }];
      await world.settle();
      change.reply(change.threads()[0]!, `/riffle dismiss ${dismissed.why}`);
      await world.settle();
    }
    for (const { path, by, says, reply } of threads) {
      const thread = change.startThread({ path, line: 1 }, says, { by });
      if (reply) change.reply(thread, reply, { by: "author" });
    }
    const edits = threads.flatMap(({ path, after }) => (after ? [[path, `${after}\n`]] : []));
    if (edits.length > 0) change.push(Object.fromEntries(edits));
    if (closed) change.close();
    else change.merge();
    world.sim.webhooks.take();
  }
  return repository;
}
