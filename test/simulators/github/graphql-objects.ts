import { resolveCommit } from "../forge/changes.ts";
import type { Repository } from "../forge/state.ts";
import { entryAt } from "../git/commits.ts";
import { isBinary } from "../git/diff.ts";
import type { Objects } from "../git/objects.ts";
import { children } from "../git/trees.ts";

const MAX_TEXT_BYTES = 512_000;

function objectNode(objects: Objects, oid: string): object | null {
  const object = objects.get(oid);
  if (!object) return null;
  if (object.type === "commit") return { __typename: "Commit", oid };
  if (object.type === "tree") {
    const entries = () => {
      const all = [...children(objects, oid).values()];
      const sizes = objects.sizes(all.map(({ id }) => id));
      return all.map(({ path, mode, type, id }, at) => {
        const size = type === "blob" ? (sizes[at] ?? 0) : 0;
        return {
          name: path,
          type,
          mode: Number.parseInt(mode, 8),
          oid: id,
          size,
          object: () => objectNode(objects, id),
        };
      });
    };
    return { __typename: "Tree", oid, entries };
  }
  const { body } = object;
  const text = () => (isBinary(body) ? null : body.toString("utf8", 0, MAX_TEXT_BYTES));
  return {
    __typename: "Blob",
    oid,
    byteSize: body.length,
    isBinary: isBinary(body),
    isTruncated: body.length > MAX_TEXT_BYTES,
    text,
  };
}

/** The objects of one query are loaded together, which takes one process for a borrowed clone. */
export function objectResolver(repository: Repository) {
  const wanted: string[] = [];
  return async ({ oid, expression = "" }: { oid?: string; expression?: string }) => {
    const [ref, ...path] = expression.split(":");
    const commit = oid ? undefined : resolveCommit(repository, ref!);
    const id =
      oid ?? (commit && path.length > 0 ? entryAt(repository.objects, commit, path.join(":"))?.id : commit);
    if (!id) return null;
    wanted.push(id);
    await Promise.resolve();
    repository.objects.load(wanted.splice(0));
    return objectNode(repository.objects, id);
  };
}
