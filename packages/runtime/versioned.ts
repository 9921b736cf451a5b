import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";

export type VersionedSchema<T> = z.ZodType<T> & { shape: { version: z.ZodLiteral<number> } };

const Versioned = z.object({ version: z.int() });

/** `name` says where the text came from. The errors never quote the text. */
export function parseVersioned<T>(schema: VersionedSchema<T>, text: string, name: string): T {
  const json = parseJson(text, name);
  const known = schema.shape.version.value;
  const found = Versioned.safeParse(json).data?.version;
  if (found !== undefined && found > known) {
    throw new PermanentError(
      `${name} has format version ${found}, and this Riffle knows version ${known}. Upgrade Riffle.`,
    );
  }
  return parseShape(schema, json, name);
}

export function parseShape<T>(schema: z.ZodType<T>, json: unknown, name: string): T {
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".") || "its top level";
  throw new PermanentError(`${name} is damaged at ${field}. Restore or delete it.`);
}

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new PermanentError(`${name} is not JSON. Restore or delete it.`);
  }
}
