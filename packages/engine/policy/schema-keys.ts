import { distance } from "fastest-levenshtein";
import * as z from "zod";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface SchemaKey {
  /** Dotted, with nothing for a list's index. */
  key: string;
  schema: JsonSchema;
}

function* walk(schema: JsonSchema | boolean | undefined, prefix: string): Iterable<SchemaKey> {
  if (typeof schema !== "object") return;
  const { properties = {}, propertyNames, additionalProperties, items } = schema;
  const names = typeof propertyNames === "object" ? (propertyNames.enum ?? []) : [];
  const children = [
    ...Object.entries(properties),
    ...names.map((name) => [name, additionalProperties] as const),
  ];
  for (const [name, child] of children) {
    if (typeof child === "object") yield { key: `${prefix}${name}`, schema: child };
    yield* walk(child, `${prefix}${name}.`);
  }
  if (!Array.isArray(items)) yield* walk(items, prefix);
}

/** Every key that a file of this schema may hold, sections included. */
export function schemaKeys(schema: z.ZodType): SchemaKey[] {
  return [...walk(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), "")];
}

/** Close spelling of the last part counts most, so a key in the wrong section finds its own. */
export function nearestKey(unknown: string, known: readonly SchemaKey[]): string | undefined {
  const last = (key: string) => key.slice(key.lastIndexOf(".") + 1).toLowerCase();
  const cost = (key: string) => distance(last(unknown), last(key)) * 3 + distance(unknown, key);
  return known.map(({ key }) => ({ key, cost: cost(key) })).sort((a, b) => a.cost - b.cost)[0]?.key;
}

/** The keys that take a value, which are those with a description. */
export function settingKeys(schema: z.ZodType): SchemaKey[] {
  return schemaKeys(schema).filter(
    ({ key, schema }) => schema.description && key !== "$schema" && key !== "version",
  );
}
