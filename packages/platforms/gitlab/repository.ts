import { Commits, Repositories } from "@gitbeaker/rest";
import { touchedPaths } from "@riffle/engine/change/change";
import type { LimitedRepository, TreePage } from "@riffle/engine/ports/deferrable";
import pLimit from "p-limit";
import * as z from "zod";
import { parseAnswer, readJson } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import { PARALLEL_READS } from "../objects/blobs.ts";
import { type CommitQuery, forgeHistory } from "../objects/history.ts";
import { gitEntry, type ListTree } from "../objects/trees.ts";
import { blobReader } from "./blobs.ts";
import { type Compare, Diffs } from "./compare.ts";
import type { Session } from "./session.ts";

const Entries = z.array(z.object({ id: z.string(), path: z.string(), mode: z.string() }));
const CommitList = z.array(
  z.object({
    id: z.string(),
    parent_ids: z.array(z.string()),
    committed_date: z.string(),
    message: z.string(),
  }),
);

export function treeLister({ project, reader }: Session): ListTree {
  const repositories = new Repositories(reader.options);
  const limit = pLimit(PARALLEL_READS);
  return shareRequests(async (ref: string, folder: string, depth: "children" | "all") => {
    const query = { ref, path: folder || undefined, recursive: depth === "all", perPage: 100 };
    const request = () => repositories.allRepositoryTrees(project.id, { ...query, pagination: "keyset" });
    const entries = parseAnswer(Entries, (await unless([404], limit(request))) ?? []);
    return entries.map(({ path, mode, id }) => gitEntry(path, mode, id));
  });
}

/** The cursor is the query of GitLab's link to the next page. */
async function listPage({ project, reader }: Session, ref: string, cursor?: string): Promise<TreePage> {
  const query =
    cursor ?? new URLSearchParams({ ref, recursive: "true", per_page: "100", pagination: "keyset" });
  const request = reader.send(`v4/projects/${project.id}/repository/tree?${query}`, "read");
  const response = await (cursor ? request : unless([404], request));
  if (!response) return { entries: [] };
  const entries = await readJson(Entries, response);
  return {
    entries: entries.map(({ path, mode, id }) => gitEntry(path, mode, id)),
    next: /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1],
  };
}

/** `spare` carries the reads that can be put off: the index's, and the history that only ranks context. */
export function openRepository(
  session: Session,
  spare: Session,
  list: ListTree,
  compare: Compare,
): LimitedRepository {
  const { project, reader } = session;
  const commits = new Commits(spare.reader.options);

  async function readCommits(refName: string, { page, size, path }: CommitQuery) {
    const request = (path ? new Commits(reader.options) : commits).all(project.id, {
      refName,
      page,
      perPage: size,
      ...(path && { path }),
    });
    const listed = parseAnswer(CommitList, (await unless([404], request)) ?? []);
    return listed.map(({ id, parent_ids, committed_date, message }) => ({
      id,
      parents: parent_ids.length,
      date: committed_date,
      message,
    }));
  }

  const readTouchedPaths = async (commit: string) =>
    touchedPaths(parseAnswer(Diffs, await commits.showDiff(project.id, commit, { perPage: 100 })));

  return {
    list: async (commit, folder, depth) =>
      (await list(commit, folder, depth)).map(({ mode: _, ...entry }) => entry),
    read: blobReader(session),
    deferrable: { read: blobReader(spare), listPage: (commit, cursor) => listPage(spare, commit, cursor) },

    async *stream(sha, wanted) {
      const query = new URLSearchParams({ sha, include_lfs_blobs: "false" });
      const [{ readArchive }, { body }] = await Promise.all([
        import("../objects/archive.ts"),
        reader.send(`v4/projects/${project.id}/repository/archive.tar.gz?${query}`, "download"),
      ]);
      yield* readArchive(parseAnswer(z.instanceof(ReadableStream), body), wanted);
    },

    async differingPaths(from, to) {
      if (from === to) return [];
      const comparison = await compare(from, to);
      // Past the cap, walking the trees would cost a request for each folder.
      return comparison?.complete ? touchedPaths(comparison.files) : undefined;
    },

    ...forgeHistory(readCommits, readTouchedPaths),
  };
}
