import { touchedPaths } from "@riffle/engine/change/change";
import type { LimitedRepository } from "@riffle/engine/ports/deferrable";
import * as z from "zod";
import { parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { exactReader } from "../objects/blobs.ts";
import { type CommitQuery, forgeHistory } from "../objects/history.ts";
import { compareTrees } from "../objects/trees.ts";
import { type Compare, type ListedFile, ListedFiles } from "./compare.ts";
import { type ObjectReader, objectReader } from "./objects.ts";
import type { Session } from "./session.ts";

const Blob = z.object({ content: z.string() });
const Commits = z.array(
  z.object({
    sha: z.string(),
    parents: z.array(z.unknown()),
    commit: z.object({ message: z.string(), committer: z.object({ date: z.string() }) }),
  }),
);
const Commit = z.object({ files: ListedFiles.default([]) });

function blobReader({ name, client }: Session, objects: ObjectReader) {
  return exactReader(objects.preview, async (file_sha) => {
    const { data } = await client("read").git.getBlob({ ...name, file_sha });
    return Buffer.from(parseAnswer(Blob, data).content, "base64");
  });
}

/** `spare` carries the reads that can be put off: the index's, and the history that only ranks context. */
export function openRepository(
  session: Session,
  spare: Session,
  objects: ObjectReader,
  compare: Compare,
): LimitedRepository {
  const { name, client } = session;
  const spareObjects = objectReader(spare);

  async function readCommits(sha: string, { page, size, path }: CommitQuery) {
    const request = (path ? session : spare).client("read").repos.listCommits({
      ...name,
      sha,
      page,
      per_page: size,
      ...(path && { path }),
    });
    const commits = parseAnswer(Commits, (await unless([404, 422], request))?.data ?? []);
    return commits.map(({ sha, parents, commit }) => ({
      id: sha,
      parents: parents.length,
      date: commit.committer.date,
      message: commit.message,
    }));
  }

  async function readTouchedPaths(ref: string) {
    const paths: string[] = [];
    const pages = spare.client("read").paginate.iterator("GET /repos/{owner}/{repo}/commits/{ref}", {
      ...name,
      ref,
    });
    for await (const { data } of pages) paths.push(...touchedPaths(parseAnswer(Commit, data).files));
    return paths;
  }

  return {
    list: async (commit, folder, depth) =>
      (await objects.list(commit, folder, depth)).map(({ mode: _, ...entry }) => entry),
    read: blobReader(session, objects),
    deferrable: { read: blobReader(spare, spareObjects), listPage: spareObjects.listPage },

    async *stream(ref, wanted) {
      const request = { intent: "download", parseSuccessResponseBody: false };
      const [{ readArchive }, { data }] = await Promise.all([
        import("../objects/archive.ts"),
        client("read").repos.downloadTarballArchive({ ...name, ref, request }),
      ]);
      yield* readArchive(parseAnswer(z.instanceof(ReadableStream), data), wanted);
    },

    async differingPaths(from, to) {
      if (from === to) return [];
      const forward = await compare(from, to);
      if (!forward) return undefined;
      if (forward.complete && forward.mergeBase === from) return touchedPaths(forward.files);
      // A comparison starts at the merge base, so after a rebase what `from` had added counts too.
      const backward = forward.complete ? await compare(forward.mergeBase, from) : undefined;
      if (backward?.complete) return differingOutcomes(forward.files, backward.files);
      return (await compareTrees(objects.list, from, to)).map(({ path }) => path);
    },

    ...forgeHistory(readCommits, readTouchedPaths),
  };
}

/** Of the paths that either side changed since their merge base, those that did not end up alike. */
function differingOutcomes(ours: ListedFile[], theirs: ListedFile[]): string[] {
  const [left, right] = [ours, theirs].map((files) => {
    const outcomes = new Map<string, string>(files.map(({ oldPath }) => [oldPath, "absent"]));
    for (const { path, status, blob } of files)
      if (status !== "removed") outcomes.set(path, blob ?? "unknown");
    return outcomes;
  });
  const isAlike = (path: string) => left?.get(path) === right?.get(path) && left?.get(path) !== "unknown";
  return touchedPaths([...ours, ...theirs]).filter((path) => !isAlike(path));
}
