import { RetryableError } from "@riffle/engine/errors";
import * as z from "zod";

/** An answer of another shape most often comes from a proxy's maintenance page, so it is worth a retry. */
export function parseAnswer<T>(schema: z.ZodType<T>, answer: unknown): T {
  const parsed = schema.safeParse(answer);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const place = z.core.toDotPath(issue?.path ?? []) || "the top";
  throw new RetryableError(`the forge gave an unexpected answer, at ${place}: ${issue?.message}`);
}

export async function readJson<T>(schema: z.ZodType<T>, response: Response): Promise<T> {
  return parseAnswer(schema, await response.json().catch(() => undefined));
}

/** Ids pass 2^53, where Octokit hands over a `bigint` and GraphQL a string. */
export const NumericId = z.union([z.number(), z.bigint(), z.string()]).transform(String);
