import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";

export type VersionedSchema<T> = z.ZodType<T> & { shape: { version: z.ZodLiteral<number> } };

const Versioned = z.object({ version: z.int() });
const RESTORE = "Restore or delete it.";

/** `name` says where the text came from. The errors never quote the text. */
export function parseVersioned<T>(
  schema: VersionedSchema<T>,
  text: string,
  name: string,
  remedy = RESTORE,
): T {
  const json = parseJson(text, name, remedy);
  const known = schema.shape.version.value;
  const found = Versioned.safeParse(json).data?.version;
  if (found !== undefined && found > known) {
    throw new PermanentError(
      `${name} has format version ${found}, and this Riffle knows version ${known}. Upgrade Riffle.`,
    );
  }
  return parseShape(schema, json, name, remedy);
}

export function parseShape<T>(schema: z.ZodType<T>, json: unknown, name: string, remedy = RESTORE): T {
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".") || "its top level";
  throw new PermanentError(`${name} is damaged at ${field}. ${remedy}`);
}

export function parseJson(text: string, name: string, remedy = RESTORE): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new PermanentError(`${name} is not JSON. ${remedy}`);
  }
}
