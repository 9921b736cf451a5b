import type { DocumentNode, GraphQLError, GraphQLSchema } from "graphql";

/** An error with GitHub's `type`, such as `FORBIDDEN`. */
export const graphqlError = (type: string, message: string) => Object.assign(new Error(message), { type });

export interface Paging {
  first?: number;
  last?: number;
  after?: string;
  before?: string;
}

export function connection<T>(items: T[], paging: Paging, shape: (item: T) => unknown) {
  const from = Number(paging.after ?? 0);
  const to = paging.before ? Number(paging.before) - 1 : items.length;
  const start = paging.last ? Math.max(from, to - paging.last) : from;
  const end = paging.first ? Math.min(to, start + paging.first) : to;
  const nodes = items.slice(start, end).map(shape);
  return {
    nodes,
    edges: () => nodes.map((node, at) => ({ node, cursor: String(start + at + 1) })),
    totalCount: items.length,
    pageInfo: {
      hasNextPage: end < items.length,
      hasPreviousPage: start > 0,
      startCursor: String(start + 1),
      endCursor: String(end),
    },
  };
}

/** Validates and runs queries on a schema that is loaded at first use. */
export function createExecutor(load: (graphql: typeof import("graphql")) => Promise<GraphQLSchema>) {
  let loaded: Promise<[typeof import("graphql"), GraphQLSchema]> | undefined;
  const checked = new Map<string, { document?: DocumentNode; errors: readonly GraphQLError[] }>();

  return async (request: { query: string; variables?: Record<string, unknown> }, rootValue: object) => {
    loaded ??= import("graphql").then(async (graphql) => [graphql, await load(graphql)]);
    const [graphql, schema] = await loaded;
    if (checked.size > 500) checked.clear();
    if (!checked.has(request.query)) {
      try {
        const document = graphql.parse(request.query);
        checked.set(request.query, { document, errors: graphql.validate(schema, document) });
      } catch (error) {
        checked.set(request.query, { errors: [error as GraphQLError] });
      }
    }
    const { document, errors } = checked.get(request.query)!;
    if (!document || errors.length > 0) return { errors };
    const result = await graphql.execute({
      schema,
      document,
      rootValue,
      variableValues: request.variables,
      fieldResolver(source, args, context, info) {
        if (!(info.fieldName in source))
          throw new Error(`The simulator lacks ${info.parentType}.${info.fieldName}`);
        return graphql.defaultFieldResolver(source, args, context, info);
      },
    });
    const typed = result.errors?.map((error) => ({
      ...error.toJSON(),
      type: (error.originalError as { type?: string })?.type,
    }));
    return { data: result.data, errors: typed };
  };
}
