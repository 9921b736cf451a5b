import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { locate, resolveCommit } from "@riffle/platforms/git/location";
import { tryGit } from "@riffle/platforms/git/process";
import pLimit from "p-limit";
import * as z from "zod";
import { type Case, Defect } from "./case.ts";
import { readJsonLines } from "./parse-at.ts";

const Row = z.object({
  id: z.string().optional(),
  repo: z.string(),
  base_sha: z.string(),
  head_sha: z.string(),
  fix_sha: z.union([z.string(), z.array(z.string())]).nullish(),
  title: z.string().optional(),
  findings: z.array(Defect).nullable(),
});
export type CaseRow = z.infer<typeof Row>;

const PARALLEL_CHECKS = 4;

function cloneOf(repo: string, repos: string): string {
  const names = [repo, ...["+", "__", "_", "-"].map((joint) => repo.replaceAll("/", joint)), basename(repo)];
  const folder = names
    .flatMap((name) => [join(repos, name, "repo"), join(repos, name), join(repos, `${name}.git`)])
    .find((path) => existsSync(join(path, ".git")) || existsSync(join(path, "HEAD")));
  if (!folder) throw new PermanentError(`no clone of ${repo}: expected one at ${join(repos, repo)}`);
  return folder;
}

const idOf = ({ id, repo, head_sha }: CaseRow) => id ?? `${repo}@${head_sha.slice(0, 8)}`;
const fixesOf = ({ fix_sha }: CaseRow) => [fix_sha ?? []].flat();

export function caseOf(row: CaseRow, folder: string): Case {
  return {
    id: idOf(row),
    title: row.title,
    kind: row.findings?.length === 0 ? "clean" : "bug",
    defects: row.findings ?? undefined,
    fixes: fixesOf(row),
    open: async () => ({ folder, base: row.base_sha, head: row.head_sha }),
  };
}

async function checkCommits(row: CaseRow, folder: string): Promise<void> {
  const location = await locate(folder);
  const find = (field: string, ref: string) =>
    resolveCommit(location, ref).catch((error: unknown) => {
      throw new PermanentError(`${field}: in ${folder}, ${messageOf(error)}`);
    });
  const [base, head] = [await find("base_sha", row.base_sha), await find("head_sha", row.head_sha)];
  for (const fix of fixesOf(row)) await find("fix_sha", fix);
  const fork = (await tryGit(location.git, ["merge-base", base, head]))?.trim();
  if (!fork) throw new PermanentError(`base_sha and head_sha share no history in ${folder}`);
  if (fork === head) throw new PermanentError("head_sha adds nothing to base_sha: are they swapped?");
}

/** Cases from a repository's own history: a JSON Lines file, and a folder of clones. All are checked at once. */
export async function readHistoryCases(file: string, repos: string): Promise<Case[]> {
  const places = new Map<string, string>();
  const rows = await readJsonLines(file, (line, where) => {
    const row = Row.parse(JSON.parse(line));
    const twin = places.get(idOf(row));
    if (twin)
      throw new Error(`the case ${idOf(row)} is also at ${twin}: remove one, or give it another "id"`);
    places.set(idOf(row), where);
    return { row, where, folder: cloneOf(row.repo, repos) };
  });
  const faults = await pLimit(PARALLEL_CHECKS).map(rows, ({ row, where, folder }) =>
    checkCommits(row, folder).then(
      () => [],
      (error: unknown) => [`${where}: ${messageOf(error)}`],
    ),
  );
  if (faults.flat().length > 0) throw new PermanentError(faults.flat().join("\n"));
  return rows.map(({ row, folder }) => caseOf(row, folder));
}
