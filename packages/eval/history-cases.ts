import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import { type Case, Defect } from "./case.ts";
import { readJsonLines } from "./json-lines.ts";

const Row = z.object({
  id: z.string().optional(),
  repo: z.string(),
  base_sha: z.string(),
  head_sha: z.string(),
  title: z.string().optional(),
  findings: z.array(Defect),
});

function cloneOf(repo: string, repos: string): string {
  const names = [repo, ...["+", "__", "_", "-"].map((joint) => repo.replaceAll("/", joint)), basename(repo)];
  const folder = names
    .flatMap((name) => [join(repos, name, "repo"), join(repos, name), join(repos, `${name}.git`)])
    .find((path) => existsSync(join(path, ".git")) || existsSync(join(path, "HEAD")));
  if (!folder) throw new PermanentError(`No clone of ${repo}: expected one at ${join(repos, repo)}`);
  return folder;
}

/** Cases from a repository's own history: a JSON Lines file, and a folder of clones. */
export async function readHistoryCases(file: string, repos: string): Promise<Case[]> {
  return (await readJsonLines(file, (line) => Row.parse(JSON.parse(line)))).map((row) => ({
    id: row.id ?? `${row.repo}@${row.head_sha.slice(0, 8)}`,
    title: row.title,
    kind: row.findings.length > 0 ? "bug" : "clean",
    defects: row.findings,
    open: async () => ({ folder: cloneOf(row.repo, repos), base: row.base_sha, head: row.head_sha }),
  }));
}
