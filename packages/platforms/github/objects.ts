import type { DeferrableReads } from "@riffle/engine/ports/deferrable";
import DataLoader from "dataloader";
import pLimit from "p-limit";
import * as z from "zod";
import { parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { BATCHING, type BlobPreview, PARALLEL_READS } from "../objects/blobs.ts";
import { type GitEntry, gitEntry, type ListTree } from "../objects/trees.ts";
import { graphql } from "./graphql.ts";
import type { Session } from "./session.ts";

const FIELDS = `fragment fields on GitObject {
  oid
  ... on Blob { byteSize isBinary text }
  ... on Tree { entries { name mode oid size } }
}`;

const GitObject = z.object({
  oid: z.string(),
  byteSize: z.number().optional(),
  isBinary: z.boolean().nullish(),
  text: z.string().nullish(),
  entries: z
    .array(z.object({ name: z.string(), mode: z.int(), oid: z.string(), size: z.number() }))
    .nullish(),
});
const Objects = z.object({ repository: z.record(z.string(), GitObject.nullable()) });
const Tree = z.object({
  truncated: z.boolean(),
  tree: z.array(
    z.object({ path: z.string(), mode: z.string(), sha: z.string(), size: z.number().optional() }),
  ),
});

/** The cursor of a listing: the folders that are still to be listed, each with its tree's id. */
const Folders = z.array(z.object({ path: z.string(), id: z.string() }));

export interface ObjectReader {
  preview(commit: string, path: string): Promise<(BlobPreview & { isBinary: boolean }) | undefined>;
  list: ListTree;
  listPage: DeferrableReads["listPage"];
}

/** Files and folders of any commits that are asked for together travel in one GraphQL request. */
export function objectReader({ name, client }: Session): ObjectReader {
  const limit = pLimit(PARALLEL_READS);

  async function readObjects(expressions: readonly string[]) {
    const aliases = expressions.map((_, index) => `o${index}`);
    const query = `query ($owner: String!, $repo: String!, ${aliases.map((alias) => `$${alias}: String!`)}) {
      repository(owner: $owner, name: $repo) {
        ${aliases.map((alias) => `${alias}: object(expression: $${alias}) { ...fields }`).join("\n")}
      }
    } ${FIELDS}`;
    const variables = Object.fromEntries(aliases.map((alias, index) => [alias, expressions[index]]));
    const { repository } = await graphql(client("read"), query, { ...name, ...variables }, Objects);
    return aliases.map((alias) => repository[alias]);
  }
  const objects = new DataLoader(
    (expressions: readonly string[]) => limit(readObjects, expressions),
    BATCHING,
  );

  async function readTree(tree_sha: string, prefix: string) {
    const request = () => client("read").git.getTree({ ...name, tree_sha, recursive: "1" });
    const answer = await unless([404, 422], limit(request));
    if (!answer) return [];
    const { tree, truncated } = parseAnswer(Tree, answer.data);
    return truncated
      ? undefined
      : tree.map(({ path, mode, sha, size }) => gitEntry(prefix + path, mode, sha, size));
  }

  async function list(commit: string, folder: string, depth: "children" | "all"): Promise<GitEntry[]> {
    const prefix = folder && `${folder}/`;
    const whole = depth === "all" && !folder ? await readTree(commit, prefix) : undefined;
    if (whole) return whole;

    const tree = await objects.load(`${commit}:${folder}`);
    const children = (tree?.entries ?? []).map(({ name, mode, oid, size }) => {
      const entry = gitEntry(prefix + name, mode.toString(8), oid, size);
      return entry.kind === "file" || entry.kind === "symlink" ? entry : { ...entry, size: undefined };
    });
    const folders = children.filter(({ kind }) => kind === "folder");
    if (!tree || depth === "children" || folders.length === 0) return children;

    const subtree = folder ? await readTree(tree.oid, prefix) : undefined;
    if (subtree) return subtree;
    // A recursive listing stops at 100,000 entries and has no pages.
    return [children, ...(await Promise.all(folders.map(({ path }) => list(commit, path, "all"))))].flat();
  }

  return {
    list,
    async listPage(commit, cursor) {
      const folders = cursor ? Folders.parse(JSON.parse(cursor)) : [{ path: "", id: commit }];
      const listFolder = async ({ path, id }: z.infer<typeof Folders>[number]) => {
        const whole = await readTree(id, path && `${path}/`);
        if (whole) return whole;
        const children = await list(commit, path, "children");
        for (const { kind, path, id } of children) if (kind === "folder") folders.push({ path, id });
        return children;
      };
      const entries = (await Promise.all(folders.splice(0, PARALLEL_READS).map(listFolder))).flat();
      return { entries, next: folders.length > 0 ? JSON.stringify(folders) : undefined };
    },
    async preview(commit, path) {
      const blob = await objects.load(`${commit}:${path}`);
      if (blob?.byteSize === undefined) return undefined;
      return { id: blob.oid, size: blob.byteSize, text: blob.text ?? null, isBinary: blob.isBinary === true };
    },
  };
}
