import * as z from "zod";

/** Azure and Anthropic refuse a schema with any of these. The engine checks every answer itself. */
const UNPORTABLE = new Set([
  "$schema",
  "default",
  "minLength",
  "maxLength",
  "pattern",
  "format",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minItems",
  "maxItems",
  "uniqueItems",
]);

type Schema = Record<string, unknown>;
const Schema = z.record(z.string(), z.unknown());

/** The subset of JSON Schema that every provider takes, with objects closed as strict mode demands. */
export function portableSchema(schema: Schema): Schema {
  const result: Schema = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === "properties" || keyword === "$defs") {
      const named = Object.entries(Schema.parse(value)).map(([name, inner]) => [name, portable(inner)]);
      result[keyword] = Object.fromEntries(named);
    } else if (!UNPORTABLE.has(keyword)) {
      result[keyword === "oneOf" ? "anyOf" : keyword] = portable(value);
    }
  }
  if (!result.properties) return result;
  return { ...result, required: Object.keys(result.properties), additionalProperties: false };
}

function portable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(portable);
  const { data } = Schema.safeParse(value);
  return data ? portableSchema(data) : value;
}
