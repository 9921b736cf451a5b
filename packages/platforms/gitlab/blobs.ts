import { RetryableError } from "@riffle/engine/errors";
import type { Repository } from "@riffle/engine/ports/repository";
import DataLoader from "dataloader";
import pLimit from "p-limit";
import * as z from "zod";
import { RefusedError } from "../forge.ts";
import { readJson } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { BATCHING, type BlobPreview, exactReader, PARALLEL_READS } from "../objects/blobs.ts";
import type { Session } from "./session.ts";

const Blob = z.object({
  path: z.string(),
  oid: z.string(),
  size: z.coerce.number(),
  rawTextBlob: z.string().nullish(),
});
const Blobs = z.object({ nodes: z.array(Blob) }).nullable();
const Answer = z.object({
  data: z
    .object({ project: z.object({ repository: z.record(z.string(), Blobs).nullable() }).nullable() })
    .nullish(),
  errors: z.array(z.object({ message: z.string() })).optional(),
});

interface FileKey {
  commit: string;
  path: string;
}
const keyOf = ({ commit, path }: FileKey) => `${commit}:${path}`;

/** Files of any commits that are asked for together travel in one GraphQL request. */
export function blobReader({ project, reader }: Session): Repository["read"] {
  async function query(files: readonly FileKey[], fields: string) {
    const commits = [...new Set(files.map(({ commit }) => commit))];
    const variables: Record<string, unknown> = { project: project.path };
    for (const [at, ref] of commits.entries()) {
      variables[`ref${at}`] = ref;
      variables[`paths${at}`] = files.filter(({ commit }) => commit === ref).map(({ path }) => path);
    }
    const query = `query ($project: ID!, ${commits.map((_, at) => `$ref${at}: String, $paths${at}: [String!]!`)}) {
      project(fullPath: $project) { repository {
        ${commits.map((_, at) => `c${at}: blobs(ref: $ref${at}, paths: $paths${at}) { nodes { ${fields} } }`)}
      } }
    }`;
    const response = await reader.send("graphql", "read", { query, variables });
    const { data, errors } = await readJson(Answer, response);
    if (errors?.[0]) return errors[0].message;
    const repository = data?.project?.repository;
    if (!repository)
      throw new RefusedError(`GitLab shows no repository at ${project.path} to this token`, 404);
    return files.map(({ commit, path }): BlobPreview | undefined => {
      const blob = repository[`c${commits.indexOf(commit)}`]?.nodes.find((node) => node.path === path);
      return blob && { id: blob.oid, size: blob.size, text: blob.rawTextBlob ?? null };
    });
  }

  /** GitLab refuses a request that is too complex or holds over 20 MB, and only prose tells which. */
  async function preview(files: readonly FileKey[]): Promise<(BlobPreview | undefined)[]> {
    const blobs = await query(files, "path oid size rawTextBlob");
    if (typeof blobs !== "string") return blobs;
    if (files.length > 1) {
      const half = Math.ceil(files.length / 2);
      return [...(await preview(files.slice(0, half))), ...(await preview(files.slice(half)))];
    }
    const withoutText = await query(files, "path oid size");
    if (typeof withoutText === "string")
      throw new RetryableError(`GitLab's GraphQL API answered: ${withoutText}`);
    return withoutText;
  }

  async function download(id: string) {
    // A submodule is listed like a file, but has no blob.
    const response = await unless(
      [404],
      reader.send(`v4/projects/${project.id}/repository/blobs/${id}/raw`, "read"),
    );
    return response && Buffer.from(await response.arrayBuffer());
  }

  const limit = pLimit(PARALLEL_READS);
  const blobs = new DataLoader((files: readonly FileKey[]) => limit(preview, files), {
    ...BATCHING,
    cacheKeyFn: keyOf,
  });
  return exactReader((commit, path) => blobs.load({ commit, path }), download);
}
