import { canSee } from "../forge/accounts.ts";
import { resolveCommit } from "../forge/changes.ts";
import { connection, createExecutor, type Paging } from "../forge/graphql.ts";
import type { Call } from "../forge/http.ts";
import type { Repository, World } from "../forge/state.ts";
import { entryAt } from "../git/commits.ts";
import { isBinary } from "../git/diff.ts";
import { qualityOf } from "./surrounding-routes.ts";

const execute = createExecutor(async ({ buildSchema }) =>
  buildSchema(`
    scalar BigInt
    type Query { project(fullPath: ID!): Project }
    type Project { repository: Repository, mergeRequest(iid: String!): MergeRequest }
    type MergeRequest { codequalityReportsComparer: CodequalityReportsComparer }
    type CodequalityReportsComparer { report: CodequalityReportsComparerReport }
    type CodequalityReportsComparerReport { newErrors: [CodequalityReportsComparerReportDegradation!] }
    type CodequalityReportsComparerReportDegradation { description: String!, filePath: String!, line: Int!, engineName: String }
    type Repository { blobs(ref: String, paths: [String!]!, first: Int, after: String): RepositoryBlobConnection }
    type RepositoryBlobConnection { nodes: [RepositoryBlob], pageInfo: PageInfo! }
    type PageInfo { hasNextPage: Boolean!, endCursor: String }
    type RepositoryBlob { path: String!, oid: String!, mode: String, size: BigInt, rawSize: BigInt, rawTextBlob: String }
  `),
);

const MAX_COMPLEXITY = 250;
const MAX_BYTES = 20 * 1024 * 1024;

export const serveGraphql = (world: World) => async (c: Call) => {
  const spent = { complexity: 0, bytes: 0 };

  function blobs(
    repository: Repository,
    { ref = "HEAD", paths, first = 100, after }: Paging & { ref?: string; paths: string[] },
  ) {
    const { objects } = repository;
    spent.complexity += paths.length + 10;
    const commit = resolveCommit(repository, ref);
    const entries = paths
      .flatMap((path) => (commit && entryAt(objects, commit, path)) || [])
      .filter(({ type }) => type !== "tree");
    objects.load(entries.map(({ id }) => id));
    // The order is not that of `paths`.
    const held = entries.filter(({ type, id }) => type === "commit" || objects.get(id)).reverse();
    return connection(held, { first: Math.min(first, 100), after }, ({ path, id, mode, type }) => {
      const body = type === "blob" ? objects.get(id)!.body : Buffer.of();
      const rawTextBlob = () => {
        spent.bytes += body.length;
        return isBinary(body) ? null : body.toString();
      };
      return { path, oid: id, mode, size: String(body.length), rawSize: String(body.length), rawTextBlob };
    });
  }

  const answer = await execute(await c.req.json(), {
    project({ fullPath }: { fullPath: string }) {
      const repository = world.repositories.get(fullPath);
      if (!repository || !canSee(repository, c.var.token)) return null;
      return {
        repository: { blobs: (args: { paths: string[] }) => blobs(repository, args) },
        mergeRequest: ({ iid }: { iid: string }) => ({
          codequalityReportsComparer: qualityOf(repository.changes.get(Number(iid))!),
        }),
      };
    },
  });
  const refusal = (message: string) => c.json({ errors: [{ message }] });
  if (spent.complexity > MAX_COMPLEXITY)
    return refusal(
      `Query has complexity of ${spent.complexity}, which exceeds max complexity of ${MAX_COMPLEXITY}`,
    );
  return spent.bytes > MAX_BYTES ? refusal("Max blobs size limit exceeded (20 MiB)") : c.json(answer);
};
